"""A value in its surroundings: a strip of its page, and the words around it."""

from dataclasses import dataclass

from ingest.reading import Box, Reading

# A strip is this many times as wide as it is high, and at least this share of the page wide.
ASPECT = 5
_LEAST_WIDTH = 0.42
_MARGIN = 0.015
_WORDS_BEFORE, _WORDS_AFTER = 12, 6


@dataclass(frozen=True)
class Crop:
    page: int
    box: Box
    marks: list[Box]  # each line of the value: left, top, width and height in percent of the strip


@dataclass(frozen=True)
class Quote:
    before: str
    text: str
    after: str


def crop_around(reading: Reading, start: int, end: int) -> Crop:
    """Of a value that goes on to another page, the part on the first."""
    boxes = reading.boxes(start, end)
    page = reading.pages[boxes[0][0] - 1]
    lines = [box for number, box in boxes if number == page.number]
    x0, top, x1, bottom = (
        pick(edges) for pick, edges in zip((min, min, max, max), zip(*lines, strict=True), strict=True)
    )
    height_by_width = page.width / page.height / ASPECT
    width = min(1.0, max(_LEAST_WIDTH, x1 - x0 + 2 * _MARGIN, (bottom - top + _MARGIN) / height_by_width))
    height = min(1.0, width * height_by_width)
    # What comes before a value says more about it than what follows.
    left = min(max(x0 - 0.75 * (width - (x1 - x0)), 0.0), 1 - width)
    upper = min(max(top - max(height - (bottom - top), 0) / 2, 0.0), 1 - height)
    marks = [
        _rounded((a - left) / width, (b - upper) / height, (c - a) / width, (d - b) / height, scale=100)
        for a, b, c, d in lines
        if b < upper + height
    ]
    return Crop(page.number, _rounded(left, upper, left + width, upper + height), marks)


def _rounded(a: float, b: float, c: float, d: float, scale: int = 1) -> Box:
    return round(a * scale, 4), round(b * scale, 4), round(c * scale, 4), round(d * scale, 4)


def quote_around(reading: Reading, start: int, end: int) -> Quote:
    lead_end = _caption_end(reading, start)
    first, last = max(lead_end - _WORDS_BEFORE, 0), min(end + _WORDS_AFTER, len(reading))
    while reading.page[first] != reading.page[start] or not reading.can_label(first, start + 1):
        first += 1
    while reading.page[last - 1] != reading.page[end - 1] or not reading.can_label(end - 1, last):
        last -= 1
    gap = " … " if lead_end < start else " " if first < start and reading.space[start - 1] else ""
    after = (" " if end < last and reading.space[end - 1] else "") + reading.text(end, last)
    return Quote(reading.text(first, lead_end) + gap, reading.text(start, end), after)


def _caption_end(reading: Reading, start: int) -> int:
    """In a table, a value is told by its row's caption, which the figures of other columns would crowd out."""
    _, top, _, bottom = reading.box[start]
    for token in range(start - 1, -1, -1):
        if reading.page[token] != reading.page[start] or not (
            reading.box[token, 1] < bottom and top < reading.box[token, 3]
        ):
            break
        if any(map(str.isalpha, reading.words[token])):
            cell_end = reading.line_starts[reading.line[token] + 1]
            return cell_end if cell_end < reading.line_starts[reading.line[start]] else start
    return start
