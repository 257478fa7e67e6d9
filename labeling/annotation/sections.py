"""Cuts a filing's body into the sections by which people check it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ingest.masking import bare_words, wording_key
from ingest.reading import Filing, Heading, PageKind, Reading
from labeling import ranges


@dataclass(frozen=True, slots=True)
class Section:
    start: int
    end: int
    title: str
    depth: int = 1
    key: str = ""  # the same for this section in the cluster's other filings; empty for text under no heading


def title_key(reading: Reading, heading: Heading) -> str:
    return wording_key(bare_words(reading.words[heading.title_start : heading.end]))[:300]


def sections_of(filing: Filing) -> list[Section]:
    """Each heading with the text up to the next one. Text under no heading is cut by page, forms apart."""
    reading = filing.reading
    headings = {heading.start: heading for heading in filing.headings}
    page_starts = {body.start: page.number for page in reading.pages if (body := reading.page_ranges(page.number)[0])}
    found: list[Section] = []
    under_heading = False
    for start in sorted({*headings, *page_starts}):
        if heading := headings.get(start):
            found.append(
                Section(start, 0, reading.text(start, heading.end), heading.depth, title_key(reading, heading))
            )
            under_heading = bool(filing.in_annex[start])
        elif not (under_heading and filing.in_annex[start]):
            number = page_starts[start]
            first = int(reading.page[found[-1].start]) if found else number
            if filing.page_kinds[number - 1] != PageKind.FORM:
                found.append(Section(start, 0, f"Page {number}"))
            elif found and filing.page_kinds[first - 1] == PageKind.FORM:
                found[-1] = replace(found[-1], title=f"Forms, pages {first}–{number}")
            else:
                found.append(Section(start, 0, f"Form, page {number}"))
            under_heading = False
    ends = [*(section.start for section in found[1:]), reading.body_end]
    return [replace(section, end=end) for section, end in zip(found, ends, strict=False)]


def left_out_ranges(filing: Filing, titles: Collection[str]) -> ranges.Ranges:
    """The sections with these keys, and those below them."""
    found, below = [], None
    for section in sections_of(filing) if titles else ():
        if below is None or section.depth <= below:
            below = section.depth if section.key and section.key in titles else None
        if below is not None:
            found.append((section.start, section.end))
    return ranges.union(found)
