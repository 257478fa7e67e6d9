"""Puts a page's tokens in reading order: columns one after the other, and tables row by row, cell by cell."""

from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ingest.readers.cells import Rule, find_cells
from ingest.readers.columns import split_at_gutter
from ingest.readers.geometry import Boxes, extent, tilt_boxes
from ingest.readers.lines import Line, Rows, find_rows
from ingest.reading import Reading


class _Cell(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float
    lines: list[Line]


def arrange(draft: Reading, rules: Boxes, skew: float = 0.0) -> Reading:
    """Order one page's tokens and number their lines. `skew` is the tilt that would level them."""
    if not len(draft):
        return draft
    page = draft.pages[0]
    box, rules = (tilt_boxes(boxes, page, skew) * extent(page) for boxes in (draft.box, rules))
    upright = rules[rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]]
    rows = [_without_overprint(row) for row in find_rows(draft, box, upright)]
    lines = _in_order(rows, rules.tolist(), drawn_in_order=page.source == "text")
    order = np.fromiter(chain.from_iterable(line.tokens for line in lines), np.intp)
    lengths = [len(line.tokens) for line in lines]
    arranged = draft.take(order)
    arranged.space[np.cumsum(lengths) - 1] = True
    return replace(arranged, line=np.repeat(np.arange(len(lines), dtype=np.int32), lengths))


def _without_overprint(row: list[Line]) -> list[Line]:
    """Shadows and false bold print a whole line twice."""
    kept = row[:1]
    for line in row[1:]:
        if line.words != kept[-1].words or line.x0 - kept[-1].x0 > 0.2 * line.size:
            kept.append(line)
    return kept


def _in_order(rows: Rows, rules: list[Rule], drawn_in_order: bool) -> list[Line]:
    if parts := split_at_gutter(rows, rules):
        return [line for part in parts if part for line in _in_order(part, rules, drawn_in_order)]
    ordered: list[Line] = []
    for is_table, group in groupby(zip(_near_a_table(rows), rows, strict=True), key=lambda pair: pair[0]):
        stretch = [row for _, row in group]
        if is_table:
            ordered += _cell_by_cell([_cell(lines) for lines in find_cells(stretch, rules, drawn_in_order)])
        else:
            ordered += chain.from_iterable(stretch)
    return ordered


def _near_a_table(rows: Rows) -> list[bool]:
    """Most rows are lines of a paragraph, each under the last, and need no more thought."""
    near = [False] * len(rows)
    for number, row in enumerate(rows):
        above = rows[number - 1][0]
        beside = number > 0 and row[0].top < above.bottom and (row[0].x0 > above.x1 or row[0].x1 < above.x0)
        if len(row) > 1 or beside:
            for other in range(max(number - 3, 0), min(number + 5, len(rows))):
                near[other] = True
    return near


def _cell(lines: list[Line]) -> _Cell:
    first, last = lines[0], lines[-1]
    x0, x1 = (first.x0, first.x1) if first is last else (min(li.x0 for li in lines), max(li.x1 for li in lines))
    # Only the core of a line counts, because close lines overlap.
    return _Cell(x0, first.middle - 0.3 * first.size, x1, last.middle + 0.3 * last.size, lines)


def _groups(cells: list[_Cell], start: str, end: str) -> list[list[_Cell]]:
    """Cells whose extents overlap along one axis, directly or through others."""
    groups: list[list[_Cell]] = []
    reach = -1e9
    for cell in sorted(cells, key=attrgetter(start)):
        if getattr(cell, start) >= reach:
            groups.append([])
        groups[-1].append(cell)
        reach = max(reach, getattr(cell, end))
    return groups


def _cell_by_cell(cells: list[_Cell]) -> list[Line]:
    ordered: list[Line] = []
    for row in _groups(cells, "top", "bottom"):
        columns = _groups(row, "x0", "x1") if len(row) > 1 else [row]
        if len(columns) == len(row):
            ordered += (line for (cell,) in columns for line in cell.lines)
        elif len(columns) == 1:
            row.sort(key=lambda cell: (cell.lines[0].row, cell.x0))
            ordered += (line for cell in row for line in cell.lines)
        else:
            # A tall cell ties several rows together; on either side of it they part again.
            tallest = max(row, key=lambda cell: cell.bottom - cell.top)
            at = next(number for number, column in enumerate(columns) if tallest in column)
            for side in (columns[:at], columns[at : at + 1], columns[at + 1 :]):
                ordered += _cell_by_cell(list(chain.from_iterable(side)))
    return ordered
