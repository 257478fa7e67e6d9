"""Which text the sources account for: runs of wording that someone has checked."""

import numpy as np

from labeling.propagation.arrays import Flags, Ints
from labeling.propagation.context import Context
from labeling.propagation.lessons import Lessons
from labeling.propagation.tallies import Tally

# Units before and after the one in question.
WINDOWS = ((3, 0), (2, 2), (0, 3))


class Coverage:
    def __init__(self, sources: Context, lessons: Lessons) -> None:
        tokens = np.flatnonzero(lessons.checked.any(axis=1))
        units, outcomes, tried = sources.unit[tokens], lessons.inside[tokens], lessons.checked[tokens]
        self._tallies = [Tally(sources.window(units, *reach), outcomes, tried, lessons.group) for reach in WINDOWS]
        self._groups = lessons.checked.shape[1]

    def find(self, context: Context) -> tuple[Flags, Flags]:
        """For each token: whether its wording was checked, by group of types; and whether it was ever labelled."""
        units: Ints = np.arange(len(context.symbol))
        seen, labelled = np.zeros((len(units), self._groups), bool), np.zeros(len(units), bool)
        for tally, reach in zip(self._tallies, WINDOWS, strict=True):
            ever_hit, tried = tally.met(context.window(units, *reach))
            seen |= tried
            labelled |= ever_hit
        return seen[context.unit], labelled[context.unit]
