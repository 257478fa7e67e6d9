"""Finds the lines of a table that belong to one wrapped cell."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ingest.readers.languages import is_common_word
from ingest.readers.lines import Line, Rows

Rule = list[float]  # x0, top, x1, bottom
_ENUMERATED = re.compile(r"[•▪■●◦–-]|\(?(?:\d\d?|[a-zA-Z]|[IVX]+|[ivx]+)[.)](?!\d)")
_UNFINISHED = frozenset(",&/-+(")


def find_cells(rows: Rows, rules: list[Rule], drawn_in_order: bool) -> list[list[Line]]:
    """Every line in one cell, and each cell's lines from the top down."""
    table = _Table(rows, rules, drawn_in_order)
    cell_of: dict[Line, list[Line]] = {}
    cells = []
    for number, row in enumerate(rows):
        may_wrap = number > 0 and not table.values_part(number - 1, number)
        for line in row:
            upper = table.line_above(line, number) if may_wrap else None
            if upper and cell_of[upper][-1] is upper and table.wraps(cell_of[upper], line):
                cell_of[line] = cell_of[upper]
                cell_of[line].append(line)
            else:
                cell_of[line] = [line]
                cells.append(cell_of[line])
    return cells


def _overlapping(row: list[Line], line: Line) -> list[Line]:
    return [other for other in row if other.x0 < line.x1 and line.x0 < other.x1]


class _Table:
    def __init__(self, rows: Rows, rules: list[Rule], drawn_in_order: bool) -> None:
        self.rows = rows
        self.level_rules = [rule for rule in rules if rule[2] - rule[0] > rule[3] - rule[1]]
        self.upright_rules = [rule for rule in rules if rule[2] - rule[0] <= rule[3] - rule[1]]
        self.drawn_in_order = drawn_in_order
        self.amounts = [[line for line in row if line.is_amount] if len(row) > 1 else [] for row in rows]
        for number, row in enumerate(rows):
            for line in row:
                line.row = number

    def line_above(self, line: Line, number: int) -> Line | None:
        """The line just above, if each is the other's only neighbour."""
        for row in reversed(self.rows[max(number - 4, 0) : number]):
            if line.middle - row[0].middle > 3 * line.size:
                break
            if above := _overlapping(row, line):
                alone = len(above) == 1 and len(_overlapping(self.rows[number], above[0])) == 1
                return above[0] if alone else None
        return None

    def wraps(self, cell: list[Line], lower: Line) -> bool:
        upper = cell[-1]
        if self.values_part(cell[0].row, lower.row) or self._rule_parts(upper, lower):
            return False
        if upper.is_amount and lower.is_amount:
            return False
        if self._boxed_together(upper, lower):
            return True
        pitch = lower.middle - upper.middle
        if pitch > 1.65 * lower.size or not 0.8 < upper.size / lower.size < 1.25:
            return False
        if _ENUMERATED.match("".join(lower.words[:4])) and lower.words[0] != lower.words[-1] and _opens_item(lower):
            return False
        upper_row, lower_row = self.rows[upper.row], self.rows[lower.row]
        interrupted = upper is not upper_row[-1] or lower is not lower_row[0] or lower.row > upper.row + 1
        if self.drawn_in_order and interrupted and lower.tokens[0] == upper.tokens[-1] + 1:
            return True
        last = upper.words[-1]
        if last == ":" or not upper.has_words:
            return False
        if last in _UNFINISHED or (last.islower() and len(last) <= 4 and is_common_word(last)):
            return True
        if self.drawn_in_order and upper.bold != lower.bold:  # a scan's weights are only estimates
            return False
        both_full = len(upper_row) == len(lower_row) > 1
        if "".join(lower.words[:2]).lstrip("(")[:1].islower() and not (
            both_full and upper.words[0][0].islower() and len(cell) == 1
        ):
            return True
        return (
            lower.has_words and not both_full and (self._beside_one_row(upper, lower) or self._overflows(upper, lower))
        )

    def values_part(self, first_row: int, last_row: int) -> bool:
        """Figures don't wrap: two in one column are in different rows of the table."""
        for amount in self.amounts[last_row]:
            for row in self.amounts[first_row:last_row]:
                for other in row:
                    if amount.x0 < other.x1 and other.x0 < amount.x1:
                        return True
        return False

    def _rules_across(self, line: Line) -> Iterator[float]:
        x = (line.x0 + line.x1) / 2
        # An underline ends with its text; a table's rule goes on.
        return (
            (top + bottom) / 2
            for x0, top, x1, bottom in self.level_rules
            if x0 < x < x1 and x1 - x0 > line.x1 - line.x0 + 0.5 * line.size
        )

    def _rule_parts(self, upper: Line, lower: Line) -> bool:
        top, bottom = upper.middle, lower.middle
        return any(top < y < bottom for y in self._rules_across(upper))

    def _boxed_together(self, upper: Line, lower: Line) -> bool:
        """Whether both are in one small box of a ruled grid or form."""
        if not any(top < upper.middle < bottom for _, top, _, bottom in self.upright_rules):
            return False
        left, right = min(upper.x0, lower.x0), max(upper.x1, lower.x1)
        walls = [x0 for x0, top, _, bottom in self.upright_rules if top < upper.middle < bottom]
        near = [line for row in self.rows[max(upper.row - 1, 0) : lower.row + 2] for line in row]
        between_cells = any(
            right <= wall <= line.x0 or line.x1 <= wall <= left for wall in walls for line in near
        ) and not any(line.x0 > right and all(not right <= wall <= line.x0 for wall in walls) for line in near)
        levels = sorted(self._rules_across(upper))
        return between_cells and any(
            top < upper.middle < bottom < top + 14 * upper.size for top, bottom in pairwise(levels)
        )

    def _beside_one_row(self, upper: Line, lower: Line) -> bool:
        """Whether the table's row is centred on the two lines, or the lower one has no caption of its own."""
        upper_row, lower_row = self.rows[upper.row], self.rows[lower.row]
        between = self.rows[upper.row + 1 : lower.row]
        if any(len(row) > max(len(upper_row), len(lower_row)) - 1 for row in between):
            return True
        return upper is not upper_row[0] and lower_row[0].x0 > upper_row[0].x1

    def _overflows(self, upper: Line, lower: Line) -> bool:
        """Whether the lower line's first word had no room before the next cell."""
        beside = [line.x0 for row in self.rows[upper.row : lower.row + 1] for line in row if line.x0 > upper.x1]
        needed = 0.55 * lower.size * (len(lower.words[0]) + 3)
        return bool(beside) and min(beside) - upper.x1 < needed and abs(lower.x0 - upper.x0) < 2 * lower.size


def _opens_item(line: Line) -> bool:
    """Tells "2. Land" from "S.A." and "J. Smith"."""
    return not (line.words[0][0].isupper() and line.words[0][0] not in "IVX")
