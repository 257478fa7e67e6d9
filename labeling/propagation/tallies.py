"""Counts how often something happened in the sources under each key, and turns the counts into chances."""

from collections.abc import Sequence

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, KeyIndex

# So many trials without a hit settle a key.
ENOUGH_TRIALS = 30


class Tally:
    def __init__(self, keys: Ints, outcomes: Ints, tried: Flags, group: Ints) -> None:
        """`outcomes` holds a type, or -1 for none. `tried[i, group[t]]` says whether row i counts for type t."""
        distinct, row = np.unique(keys, return_inverse=True)
        self._index, self._group = KeyIndex(distinct), group
        rows, types = len(distinct) + 1, len(group)
        self._trials = np.column_stack([np.bincount(row, column, rows) for column in tried.T]).astype(np.float32)
        # Most keys never had a hit, and share the first row.
        hit = np.flatnonzero(outcomes >= 0)
        lucky, place = np.unique(row[hit], return_inverse=True)
        self._hit_row = np.zeros(rows, np.int32)
        self._hit_row[lucky] = np.arange(1, len(lucky) + 1)
        cells = np.bincount((place + 1) * types + outcomes[hit], minlength=(len(lucky) + 1) * types)
        self._hits = cells.reshape(-1, types).astype(np.float32)

    def counts(self, keys: Ints, key_of_row: Ints, types: Ints) -> tuple[Floats, Floats]:
        """Hits and trials for each pair of `keys[key_of_row]` and `types`."""
        rows = self._index.find(keys)
        hits = self._hits.take(self._hit_row[rows][key_of_row] * self._hits.shape[1] + types)
        if self._trials.shape[1] == 1:
            return hits, self._trials.take(rows)[key_of_row]
        return hits, self._trials[rows[key_of_row], self._group[types]]

    def table(self, keys: Ints) -> tuple[Floats, Floats]:
        """Hits by key and type, and trials that broadcast against them."""
        rows = self._index.find(keys)
        trials = self._trials.take(rows, axis=0)
        return self._hits.take(self._hit_row[rows], axis=0), trials[:, self._group] if trials.shape[1] > 1 else trials

    def in_doubt(self, keys: Ints) -> Flags:
        rows = self._index.find(keys)
        return (self._hit_row[rows] > 0) | (self._trials.max(axis=1)[rows] < ENOUGH_TRIALS)

    def met(self, keys: Ints) -> tuple[Flags, Flags]:
        """Whether each key ever had a hit, and whether it was ever tried, by group."""
        rows = self._index.find(keys)
        return self._hit_row[rows] > 0, self._trials.take(rows, axis=0) > 0


class Chain:
    """Tallies from a general key to ever more particular ones. Each one's chance is the next one's starting point."""

    def __init__(self, levels: Sequence[Ints], outcomes: Ints, tried: Flags, group: Ints) -> None:
        self.tallies: list[Tally] = []
        # The rows that the first levels leave in doubt. The others would only fill the later tallies.
        self.open_rows = rows = np.arange(len(outcomes))
        for depth, keys in enumerate(levels):
            self.tallies.append(tally := Tally(keys[rows], outcomes[rows], tried[rows], group))
            if depth + 1 < len(levels):
                rows = rows[tally.in_doubt(keys[rows])]
            if depth < 2:
                self.open_rows = rows

    def chance(self, levels: Sequence[Ints], key_of_row: Ints, types: Ints, prior: Floats | float) -> Floats:
        chance = np.asarray(prior, np.float32)
        for tally, keys in zip(self.tallies, levels, strict=True):
            hits, trials = tally.counts(keys, key_of_row, types)
            chance = (hits + chance) / (trials + 1)
        return chance


class Rate:
    """A chain for something that happens or not, whatever the type."""

    def __init__(self, levels: Sequence[Ints], happened: Flags) -> None:
        self._chain = Chain(levels, np.where(happened, 0, -1), np.ones((len(happened), 1), bool), np.zeros(1, np.int64))

    def chance(self, levels: Sequence[Ints], prior: float) -> Floats:
        rows = np.arange(len(levels[0]))
        return self._chain.chance(levels, rows, np.zeros_like(rows), prior)
