"""Which text the sources account for: runs of wording that someone has checked."""

from dataclasses import dataclass

import numpy as np

from labeling.propagation.arrays import Flags
from labeling.propagation.context import Context
from labeling.propagation.lessons import Lessons
from labeling.propagation.tallies import Rate, Tally

# Units before and after the one in question.
WINDOWS = ((3, 0), (2, 2), (0, 3))
LEAD_IN = 3


@dataclass(frozen=True)
class Covered:
    """For each token of a batch."""

    seen: Flags  # by group of types: a source has it, checked, among the same units
    fixed: Flags  # it is wording, seen for all types, and never labelled there
    slot: Flags  # it stands where the sources have a label


class Coverage:
    def __init__(self, sources: Context, lessons: Lessons) -> None:
        tokens = lessons.taught
        facts = (lessons.inside[tokens], lessons.checked[tokens], lessons.group)
        self._tallies = [Tally(sources.window(sources.unit[tokens], *reach), *facts) for reach in WINDOWS]
        self._lead_ins = Rate(sources.left(tokens, LEAD_IN), lessons.starting[tokens] >= 0)
        self._groups = lessons.checked.shape[1]
        # Types without a label yield no spans, so that spans need not be sought for them.
        self._groups_in_use = np.unique(lessons.group[lessons.type])

    def find(self, context: Context) -> Covered:
        units = np.arange(len(context.symbol))
        seen, labelled = np.zeros((len(units), self._groups), bool), np.zeros(len(units), bool)
        for tally, reach in zip(self._tallies, WINDOWS, strict=True):
            ever_hit, tried = tally.met(context.window(units, *reach))
            seen |= tried
            labelled |= ever_hit
        is_wording = context.is_wording[context.unit_start]
        fixed = seen[:, self._groups_in_use].all(axis=1) & is_wording & ~labelled
        expected = self._lead_ins.chance(context.left(context.unit_start, LEAD_IN), 0) >= 0.5
        slot = labelled & ~is_wording | expected & ~seen.any(axis=1)
        return Covered(seen[context.unit], fixed[context.unit], slot[context.unit])
