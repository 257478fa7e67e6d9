"""Marks running headers and footers: lines at a page's edge that other pages repeat in the same place."""

import re
from dataclasses import dataclass

import numpy as np
from rapidfuzz.fuzz import ratio

from ingest.readers.geometry import unite
from ingest.reading import Reading, Stream

_ZONE = 0.17  # of the page's height, from either edge
_MOST_ROWS = 6
_PAGES_APART = 2  # left and right pages can differ
_COLUMN_TITLE = re.compile(r"(?:19|20)\d\d|[£€$](?:['’]?000)?")
_DIGITS = re.compile(r"\d+")
_PAGE_WORD = r"(?:page|seite|pagina|página|blatt|p\.|s\.)"
_PAGE_NUMBER = re.compile(rf"[-–—\[]?{_PAGE_WORD}?:?\d{{1,3}}(?:(?:/|of|sur|de|von)\d{{1,3}})?[-–—\]]?")
_CLOSING_NUMBER = re.compile(rf"-\d{{1,3}}-|{_PAGE_WORD}\d{{1,3}}(?:(?:/|of|sur|de|von)\d{{1,3}})?")
_SAYS_PAGE = re.compile(rf"{_PAGE_WORD}:?\d|\d(?:/|of|sur|von)\d+$")


@dataclass(slots=True)
class _EdgeLine:
    start: int
    end: int
    x0: float
    x1: float
    near: float  # its sides' distances from the page's edge, as fractions
    far: float
    size: float
    text: str  # in lower case, without spaces
    page: int
    scanned: bool


def mark_running_text(pages: list[Reading], fresh: set[int]) -> None:
    """Set the streams of the drafts whose page numbers are `fresh`; the others only serve for comparison."""
    lines = [_lines_near_edges(draft) for draft in pages]
    for edge, stream in enumerate((Stream.HEADER, Stream.FOOTER)):
        edges = [_rows(both[edge]) for both in lines]
        for index, draft in enumerate(pages):
            if draft.pages[0].number in fresh and edges[index]:
                around = edges[max(index - _PAGES_APART, 0) : index] + edges[index + 1 : index + 1 + _PAGES_APART]
                others = [line for rows in around for row in rows[:_MOST_ROWS] for line in row]
                for row in _running_rows(edges[index], others, draft):
                    for line in row:
                        draft.stream[line.start : line.end] = stream
    for draft in pages:
        if draft.pages[0].number in fresh and len(draft):
            _mark_closing_page_number(draft)


def _mark_closing_page_number(draft: Reading) -> None:
    """A page printed from a browser has its number right under its text, however short that is."""
    start = draft.line_starts[-2]
    alone = start > 0 and draft.box[start, 1] > draft.box[:start, 3].max()
    if alone and draft.stream[start] == Stream.BODY and _CLOSING_NUMBER.fullmatch("".join(draft.words[start:]).lower()):
        draft.stream[start:] = Stream.FOOTER


def _lines_near_edges(draft: Reading) -> tuple[list[_EdgeLine], list[_EdgeLine]]:
    top: list[_EdgeLine] = []
    bottom: list[_EdgeLine] = []
    if not len(draft):
        return top, bottom
    page, edges = draft.pages[0], draft.line_starts
    starts = np.array(edges[:-1])
    boxes = unite(draft.box, starts)
    # A little more than the zone, to see what follows its last row.
    wanted = ((boxes[:, 1] < _ZONE + 0.04) | (boxes[:, 3] > 0.96 - _ZONE)) & (draft.stream[starts] != Stream.STAMP)
    for number, (x0, upper, x1, lower) in zip(np.flatnonzero(wanted).tolist(), boxes[wanted].tolist(), strict=True):
        start, end = edges[number], edges[number + 1]
        side, near, far = (top, upper, lower) if upper < 0.5 else (bottom, 1 - lower, 1 - upper)
        text = "".join(draft.words[start:end]).lower()
        size = float(draft.size[start])
        side.append(_EdgeLine(start, end, x0, x1, near, far, size, text, page.number, page.source == "ocr"))
    return top, bottom


def _rows(lines: list[_EdgeLine]) -> list[list[_EdgeLine]]:
    """From the edge inwards."""
    rows: list[list[_EdgeLine]] = []
    for line in sorted(lines, key=lambda line: line.near):
        if rows and (line.near + line.far) / 2 < rows[-1][0].far:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _running_rows(rows: list[list[_EdgeLine]], others: list[_EdgeLine], draft: Reading) -> list[list[_EdgeLine]]:
    count = 0
    for number, row in enumerate(rows[:_MOST_ROWS]):
        inner = rows[number + 1] if number + 1 < len(rows) else []
        if row[0].near > _ZONE or _heads_a_table(row, inner):
            break
        length = sum(len(line.text) for line in row)
        running = sum(len(line.text) for line in row if _is_running(line, row, others))
        numbered = any(_is_page_number(line, row, others) for line in row)
        if not (2 * running >= length or (numbered and row[0].far < 0.08)):
            if row[0].scanned and length <= 3:
                continue  # a speck
            break
        # Running text stands apart from the body. What is close to the next line belongs with that.
        gap = min((line.near for line in inner), default=1) - max(line.far for line in row)
        if gap > 0.5 * (row[0].far - row[0].near) or (numbered and gap > 0):
            count = number + 1
    if not count and rows and _is_small_print_in_margin(rows, draft):
        count = 1
    return rows[:count]


def _is_small_print_in_margin(rows: list[list[_EdgeLine]], draft: Reading) -> bool:
    """A two-page annex may have its header on the second page only."""
    row = rows[0]
    apart = len(rows) == 1 or rows[1][0].near - row[0].far > row[0].far - row[0].near
    return apart and row[0].far < 0.06 and max(line.size for line in row) < 0.93 * float(np.median(draft.size))


def _heads_a_table(row: list[_EdgeLine], inner: list[_EdgeLine]) -> bool:
    """A long table repeats its column titles on every page, and they belong to the body."""
    below = [line for line in row if any(line.x0 < other.x1 and other.x0 < line.x1 for other in inner)]
    close = bool(inner) and inner[0].near - row[0].far < 1.2 * (row[0].far - row[0].near)
    return close and len(below) >= 3 and len(inner) >= 3


def _is_page_number(line: _EdgeLine, row: list[_EdgeLine], others: list[_EdgeLine]) -> bool:
    if not _PAGE_NUMBER.fullmatch(line.text):
        return False
    if not line.text.isdigit() and (len(row) == 1 or _SAYS_PAGE.search(line.text)):
        return True
    alone_in_margin = len(row) == 1 and line.near < 0.085
    return alone_in_margin or any(_counts_pages(line, other) for other in others if _level_with(line, other))


def _is_running(line: _EdgeLine, row: list[_EdgeLine], others: list[_EdgeLine]) -> bool:
    if _PAGE_NUMBER.fullmatch(line.text):
        return _is_page_number(line, row, others)
    if line.near > 0.06 and all(_COLUMN_TITLE.fullmatch(other.text) for other in row):
        return False
    for other in others:
        if _level_with(line, other):
            if line.text == other.text:
                return True
            if _DIGITS.sub("", line.text) == _DIGITS.sub("", other.text):
                # "Note 3" on page 3 and "Note 4" on page 4 count pages too, but headings are not set in the margin.
                if _counts_pages(line, other) and (line.far < 0.085 or _SAYS_PAGE.search(line.text)):
                    return True
                if not (line.scanned or other.scanned) or line.far > 0.085:
                    continue
            if (line.scanned or other.scanned) and len(line.text) >= 12 and ratio(line.text, other.text) >= 85:
                return True
    return False


def _level_with(line: _EdgeLine, other: _EdgeLine) -> bool:
    slack, growth = (0.025, 1.3) if line.scanned or other.scanned else (0.005, 1.05)
    return abs(line.near - other.near) < slack and line.size < growth * other.size and other.size < growth * line.size


def _counts_pages(line: _EdgeLine, other: _EdgeLine) -> bool:
    ours, theirs = _DIGITS.findall(line.text), _DIGITS.findall(other.text)
    steps = [int(b[:9]) - int(a[:9]) for a, b in zip(ours, theirs, strict=False) if a != b]
    return len(ours) == len(theirs) and steps == [other.page - line.page]
