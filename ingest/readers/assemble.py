"""Makes a filing of its pages, with all that takes more than one page to decide."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ingest.headings.detect import find_headings
from ingest.readers.hyphens import mend_hyphenation
from ingest.readers.languages import detect_language
from ingest.readers.register import is_form_page, mark_stamp
from ingest.readers.running import mark_running_text
from ingest.reading import Filing, PageKind, Reading, Stream


def assemble(drafts: Mapping[int, Reading], earlier: Filing | None = None) -> Filing:
    """`drafts` has a draft for each page number, or for those pages of an earlier filing that were read again."""
    pages, kinds = dict(drafts), {}
    if earlier:
        old = earlier.reading
        for page, kind in zip(old.pages, earlier.page_kinds, strict=True):
            before = replace(old.take(np.flatnonzero(old.page == page.number)), pages=(page,))
            pages.setdefault(page.number, before)
            # A kind that the tokens do not explain is a person's choice. "Unreadable" spoke only of those tokens.
            if page.number not in drafts or kind not in (_kind(before), PageKind.UNREADABLE):
                kinds[page.number] = kind
    ordered = [pages[number] for number in sorted(pages)]
    for draft in drafts.values():
        mark_stamp(draft)
    mark_running_text(ordered, set(drafts))
    kinds |= {number: _kind(draft) for number, draft in drafts.items() if number not in kinds}
    page_kinds = [kinds[number] for number in sorted(kinds)]
    languages = _languages(ordered, page_kinds)
    described = [replace(draft.pages[0], language=code) for draft, code in zip(ordered, languages, strict=True)]
    reading = mend_hyphenation(Reading.join(described, ordered).settled(), set(drafts))
    return Filing(reading, page_kinds, find_headings(reading, page_kinds))


def _kind(draft: Reading) -> PageKind:
    if is_form_page(draft):
        return PageKind.FORM
    if (draft.stream == Stream.BODY).any():
        # Specks on a scan can be read as a few doubtful marks.
        sure = zip(draft.words, draft.confidence.tolist(), strict=True)
        if len(draft) > 10 or any(
            confidence == 100 or (confidence > 60 and word.isalnum()) for word, confidence in sure
        ):
            return PageKind.ANNEX
    return PageKind.BLANK


def _languages(pages: list[Reading], kinds: list[PageKind]) -> list[str]:
    """A page with too few words to tell takes the language of the others of its kind."""
    found = [draft.pages[0].language or detect_language(draft.words) for draft in pages]
    usual = {}
    for kind in set(kinds) - {PageKind.BLANK}:
        alike = [index for index, other in enumerate(kinds) if other == kind]
        if votes := Counter(found[index] for index in alike if found[index]):
            usual[kind] = votes.most_common(1)[0][0]
        else:
            usual[kind] = detect_language(word for index in alike for word in pages[index].words)
    return [code or usual.get(kind, "") for code, kind in zip(found, kinds, strict=True)]
