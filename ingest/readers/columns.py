"""Finds a page's columns: of prose, or of tables set side by side."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from ingest.readers.cells import Rule
from ingest.readers.lines import Line, Rows

_LINES_IN_A_COLUMN = 4


def split_at_gutter(rows: Rows, rules: list[Rule]) -> tuple[Rows, Rows, Rows, Rows] | None:
    """The rows above two columns, each column, and the rows below."""
    for x, are_columns in _possible_gutters(rows):
        for first, end in _uncrossed(rows, rules, x):
            left = [side for row in rows[first:end] if (side := [line for line in row if line.x0 < x])]
            right = [side for row in rows[first:end] if (side := [line for line in row if line.x0 >= x])]
            if are_columns(left, right):
                return rows[:first], left, right, rows[end:]
    return None


def _possible_gutters(rows: Rows) -> Iterator[tuple[float, Callable[[Rows, Rows], bool]]]:
    lines = list(chain.from_iterable(rows))
    long = [line for line in lines if line.x1 - line.x0 > 9 * line.size]
    if len(long) < 2 * _LINES_IN_A_COLUMN:
        return
    first_end = min(line.x1 for line in long)
    starts = Counter(round(line.x0 / 4) for line in long if line.x0 > first_end and _is_prose(line))
    for start in sorted(starts):
        if starts[start] + starts[start + 1] >= _LINES_IN_A_COLUMN - 1:
            yield 4 * start - 4, _are_prose
    middle = (min(line.x0 for line in lines) + max(line.x1 for line in lines)) / 2
    if sum(line.x0 > middle for line in long) >= 2:
        yield middle, _are_tables


def _is_prose(line: Line) -> bool:
    return line.x1 - line.x0 > 9 * line.size and sum(map(str.isalpha, line.words)) >= max(3, 0.5 * len(line.words))


def _uncrossed(rows: Rows, rules: list[Rule], x: float) -> list[tuple[int, int]]:
    """The stretches of rows in which no line and no rule crosses `x`."""
    levels = [top for x0, top, x1, _ in rules if x0 < x - 10 and x + 10 < x1]
    stretches, first = [], 0
    for number, row in enumerate(rows):
        if any(line.x0 < x < line.x1 for line in row):
            stretches.append((first, number))
            first = number + 1
        elif number and any(rows[number - 1][0].middle < y < row[0].middle for y in levels):
            stretches.append((first, number))
            first = number
    return [(first, end) for first, end in [*stretches, (first, len(rows))] if end - first >= _LINES_IN_A_COLUMN]


def _are_prose(left: Rows, right: Rows) -> bool:
    """Columns are prose whose lines fill them. A table's captions and remarks are ragged, and pair up row by row."""
    spans = []
    for side in (left, right):
        prose = [line for row in side for line in row if _is_prose(line)]
        if len(prose) < _LINES_IN_A_COLUMN or 4 * len(prose) < sum(map(len, side)):
            return False
        widths = sorted(line.x1 - line.x0 for line in prose)
        width = widths[len(widths) * 3 // 4]
        runs_on = sum(line.words[0][0].islower() for line in prose)
        if sum(other > 0.8 * width for other in widths) < _LINES_IN_A_COLUMN - 1 or runs_on < 0.2 * len(prose):
            return False
        spans.append((prose[0].top, prose[-1].bottom, width))
    (left_top, left_bottom, left_width), (right_top, right_bottom, right_width) = spans
    return left_top < right_bottom and right_top < left_bottom and 0.4 < left_width / right_width < 2.5


def _are_tables(left: Rows, right: Rows) -> bool:
    """Two tables each have their own captions and figures, and their rows are out of step."""
    levels = [{round(row[-1].middle) for row in side if _has_caption_and_figure(row)} for side in (left, right)]
    if min(map(len, levels)) < _LINES_IN_A_COLUMN - 1:
        return False
    alone = [sum(not other & {y - 1, y, y + 1} for y in own) for own, other in (levels, levels[::-1])]
    return min(alone) >= 1 and sum(alone) >= 0.2 * sum(map(len, levels))


def _has_caption_and_figure(row: list[Line]) -> bool:
    return row[-1].is_amount and any(line.has_words and line.x1 - line.x0 > 5 * line.size for line in row[:2])
