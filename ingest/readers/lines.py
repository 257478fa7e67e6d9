"""Joins a page's tokens into lines. A line is the printed text of one column or table cell."""

import re
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from ingest.readers.geometry import Boxes, unite
from ingest.reading import Reading

_MARKER = re.compile(r"(?:[^\w\s£$€%(]|o|\(?(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4})[.)]*)")
_AMOUNT = re.compile(r"[-–—(£$€+]*(?:\d[\d.,'’]*)?[)%€£$-]*(?:EUR|USD|GBP|CHF)?")
# In ems, with a letter on neither side of the gap, on one side and on both.
_WIDEST_SPACE, _WIDEST_EVEN_SPACE = np.array([0.7, 0.9, 0.9]), np.array([0.9, 1.3, 2.5])
_LETTERS = re.compile(r"[^\W\d_]{2}")


@dataclass(slots=True, eq=False)
class Line:
    """Measured in points."""

    x0: float
    top: float
    x1: float
    bottom: float
    size: float
    bold: bool
    tokens: list[int]
    words: list[str]
    middle: float
    row: int = 0

    @property
    def has_words(self) -> bool:
        return any(map(_LETTERS.match, self.words))

    @property
    def is_amount(self) -> bool:
        return len(self.words) <= 6 and bool(_AMOUNT.fullmatch("".join(self.words)))

    @property
    def is_marker(self) -> bool:
        """Whether it is only a bullet or an enumerator."""
        return len(self.words) <= 3 and bool(_MARKER.fullmatch("".join(self.words)))


Rows = list[list[Line]]


def find_rows(draft: Reading, box: Boxes, upright_rules: Boxes) -> Rows:
    """The lines at each height from the top down, each row from the left."""
    starts = _line_starts(draft, box, upright_rules)
    edges = [*starts.tolist(), len(draft)]
    # Raised and lowered characters must not move a line, so its height is that of its largest type.
    line_of = np.repeat(np.arange(len(starts)), np.diff(edges))
    largest = np.lexsort((-draft.size, line_of))[starts]
    bounds = unite(box, starts)
    bounds[:, 1::2] = box[largest, 1::2]
    sizes = np.maximum(draft.size[largest], 1).tolist()
    bold = draft.bold[(starts + edges[1:] - 1) // 2].tolist()
    lines = [
        Line(x0, top, x1, bottom, size, heavy, list(range(start, end)), draft.words[start:end], (top + bottom) / 2)
        for (x0, top, x1, bottom), size, heavy, start, end in zip(
            bounds.tolist(), sizes, bold, edges, edges[1:], strict=False
        )
    ]
    rows: list[list[Line]] = []
    level = size = -1e9
    for line in sorted(lines, key=attrgetter("middle")):
        if line.middle - level < 0.36 * min(max(size, line.size), 2 * size, 2 * line.size):
            rows[-1].append(line)
        else:
            rows.append([line])
            level, size = line.middle, line.size
    return [
        _joined(row, rows[max(number - 2, 0) : number] + rows[number + 1 : number + 3], upright_rules)
        if len(row) > 1
        else row
        for number, row in enumerate(rows)
    ]


def _line_starts(draft: Reading, box: Boxes, upright_rules: Boxes) -> NDArray[np.intp]:
    """Cut the tokens, in the order drawn, where they leave the line or leap a gap."""
    x0, top, x1, bottom = box.T
    em = np.maximum(np.maximum(draft.size[1:], draft.size[:-1]), 1)
    gap = (x0[1:] - x1[:-1]) / em
    leaves = (np.abs(top[1:] + bottom[1:] - top[:-1] - bottom[:-1]) > em) | (x0[1:] < x0[:-1] - 0.3 * em)
    cut = leaves | (gap > 2.5)
    wide = np.flatnonzero(~cut & (gap > 0.5))
    if len(wide):
        # Justified and typewritten lines have wide spaces, but all alike.
        spaces = np.flatnonzero(draft.space[:-1] | cut | (gap > 0.5))
        widths = np.concatenate([[np.nan], np.where(cut, np.nan, gap)[spaces], [np.nan]])
        at = np.searchsorted(spaces, wide)
        even = gap[wide] < 1.5 * np.fmin(widths[at], widths[at + 2])
        words = draft.words
        letters = np.array([words[n][-1].isalpha() + words[n + 1][0].isalpha() for n in wide.tolist()])
        cut[wide] = gap[wide] > np.where(even, _WIDEST_EVEN_SPACE[letters], _WIDEST_SPACE[letters])
        # A narrow gap still parts two cells if other cells start where it ends.
        first, last = np.searchsorted(np.sort(x0[1:][cut]), [x0[wide + 1] + side * em[wide] for side in (-0.2, 0.2)])
        in_column = last - first >= 3
        cut[wide] |= in_column & ~even
    if len(upright_rules):
        spaces = np.flatnonzero(~cut & (gap > 0.2))
        cut[spaces] = _ruled_off(x1[spaces], x0[spaces + 1], (top + bottom)[spaces] / 2, upright_rules)
    return np.concatenate([[0], np.flatnonzero(cut) + 1])


def _ruled_off(left: Boxes | float, right: Boxes | float, y: Boxes | float, upright_rules: Boxes) -> NDArray[np.bool_]:
    x0, top, x1, bottom = upright_rules.T[:, :, None]
    return ((x1 >= left) & (x0 <= right) & (top < y) & (y < bottom)).any(axis=0)


def _joined(row: list[Line], around: Rows, upright_rules: Boxes) -> list[Line]:
    """Join what was drawn apart and reads as one line, and a bullet or enumerator with its text."""
    row.sort(key=attrgetter("x0"))
    joined = row[:1]
    for line in row[1:]:
        last = joined[-1]
        gap = (line.x0 - last.x1) / max(last.size, line.size)
        if gap >= 4:
            joined.append(line)
            continue
        # Further along a row, a bare number or a dash is a cell's value.
        opens = len(joined) == 1 or len(last.words) > 1 or last.words[0] in "•▪■●◦"
        marked = gap > 0 and opens and last.is_marker and line.has_words
        close = -0.5 < gap < 0.5 or marked or (0 < gap < 2.5 and _is_wide_space(last, line, around))
        if close and not (len(upright_rules) and _ruled_off(last.x1, line.x0, line.middle, upright_rules)[0]):
            if len(line.tokens) > len(last.tokens):
                last.top, last.bottom, last.size, last.bold = line.top, line.bottom, line.size, line.bold
                last.middle = line.middle
            last.x1 = max(last.x1, line.x1)
            last.tokens += line.tokens
            last.words += line.words
        else:
            joined.append(line)
    return joined


def _is_wide_space(left: Line, right: Line, around: Rows) -> bool:
    """A gap is a paragraph's own when the lines above and below run across it; after a full stop, one is enough."""
    across = sum(
        line.x0 < left.x1 and right.x0 < line.x1 and abs(line.middle - left.middle) < 1.6 * left.size
        for line in chain.from_iterable(around)
    )
    return across >= (1 if left.words[-1] in ".,;!?" and right.has_words else 2)
