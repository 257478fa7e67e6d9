"""Reads the coverage curve for a lead: where the team stands, and what more labeling would bring."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

_MILESTONES = (0.5, 0.8, 0.9, 0.95, 0.99)
_LOOK_AHEAD = 10
_MOST_POINTS = 240
# The plot's edges in the chart's own units.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 710, 12, 196


@dataclass(frozen=True)
class Outlook:
    curve: Sequence[float]  # the coverage after 0, 1, 2... documents
    finished: int

    @property
    def coverage(self) -> float:
        return self.curve[self.finished]

    @property
    def next_count(self) -> int:
        return min(_LOOK_AHEAD, len(self.curve) - 1 - self.finished)

    @property
    def next_gain(self) -> float:
        return self.curve[self.finished + self.next_count] - self.coverage

    @property
    def milestones(self) -> list[tuple[float, int]]:
        """The coverages still ahead that the curve reaches, each with the further documents that it takes."""
        ahead = [share for share in _MILESTONES if self.coverage < share <= self.curve[-1]]
        return [(share, bisect_left(self.curve, share) - self.finished) for share in ahead]

    def chart(self) -> dict[str, object]:
        # The flat tail would squeeze the part that matters against the axis.
        levelled = bisect_left(self.curve, 0.995 * self.curve[-1])
        last = max(min(max(levelled, self.finished + _LOOK_AHEAD), len(self.curve) - 1), 1)
        steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
        tick = next(step for step in steps if last / step <= 8)

        def x(count: int) -> float:
            return round(_LEFT + (_RIGHT - _LEFT) * count / last, 1)

        def y(share: float) -> float:
            return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

        def points(first: int, end: int) -> str:
            counts = [*range(first, end, last // _MOST_POINTS + 1), end]
            return " ".join(f"{x(count)},{y(self.curve[count])}" for count in counts)

        return {
            "done": points(0, self.finished),
            "ahead": points(self.finished, min(last, len(self.curve) - 1)),
            "now": (x(self.finished), y(self.coverage)),
            "label_on_left": self.finished > 0.8 * last,
            "columns": [(x(count), count) for count in range(0, last + 1, tick)],
            "rows": [(y(percent / 100), percent) for percent in range(0, 101, 25)],
            "left": _LEFT,
            "right": _RIGHT,
            "bottom": _BOTTOM,
        }
