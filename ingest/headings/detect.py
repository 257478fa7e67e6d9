"""Finds a filing's headings and their depths."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ingest.headings.enumerators import parse_enumerator, resolve_numberings
from ingest.reading import Heading, PageKind, Reading


def find_headings(reading: Reading, page_kinds: Sequence[PageKind]) -> list[Heading]:
    if not reading.body_end:
        return []
    body_size = float(np.median(reading.size[: reading.body_end]))
    lines = [(start, end) for start, end in pairwise(reading.line_starts) if end <= reading.body_end]
    found, number = [], 0
    while number < len(lines):
        start, end = lines[number]
        number += 1
        page = reading.pages[reading.page[start] - 1]
        if page_kinds[page.number - 1] != PageKind.ANNEX:
            continue
        enumerator = parse_enumerator(reading.text(start, end), page.source == "ocr")
        if enumerator and enumerator.length >= len(reading.text(start, end)) and _beside(reading, end):
            end = lines[number][1]
            number += 1
        text = reading.text(start, end)
        title = text[enumerator.length :] if enumerator else text
        if not title[:1].isupper() or len(title) > 80 or title[-1] in ".,;" or _beside(reading, end):
            continue
        stands_out = reading.bold[start:end].all() or reading.size[end - 1] > 1.15 * body_size
        numbered = enumerator and (enumerator.closed or len(enumerator.numberings[0].numbers) > 1)
        if (stands_out or numbered) and not _beside(reading, start):
            title_start = start
            while enumerator and len(reading.text(start, title_start + 1)) <= enumerator.length:
                title_start += 1
            found.append((start, title_start, end, enumerator))
    numberings = resolve_numberings([enumerator for *_, enumerator in found])
    headings, open_styles = [], []
    for (start, title_start, end, _), numbering in zip(found, numberings, strict=True):
        style = numbering.series if numbering else f"{reading.size[start]:.0f}"
        if style not in open_styles:
            open_styles.append(style)
        del open_styles[open_styles.index(style) + 1 :]
        headings.append(Heading(start, title_start, end, len(open_styles), numbering.pattern if numbering else ""))
    return headings


def _beside(reading: Reading, token: int) -> bool:
    """Whether a token stands at the height of the one before it."""
    if not 0 < token < reading.body_end or reading.page[token] != reading.page[token - 1]:
        return False
    return bool(abs(reading.box[token, 3] - reading.box[token - 1, 3]) < 0.004)
