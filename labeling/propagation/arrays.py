"""Array idioms that the engine shares. It works on many documents at once, so nothing here loops over tokens."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

_ODD = np.int64(-0x61C8864680B583EB)


def key_of(text: str) -> int:
    """Unlike `hash`, the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def mix(first: NDArray[Any], *others: NDArray[Any] | int) -> Ints:
    """One key for each combination of values."""
    key = first.astype(np.int64) if first.dtype != np.int64 else first
    for other in others:
        key = key * _ODD
        key ^= key >> 29
        key += other
        key *= _ODD
    return key


def pick(values: NDArray[Any], indices: Ints, otherwise: Any = 0) -> NDArray[Any]:
    """`values[indices]`, with `otherwise` where the index is -1."""
    return np.where(indices < 0, otherwise, values[indices])


def changes(*columns: NDArray[Any]) -> Flags:
    """Where a run of equal rows begins."""
    begins = np.zeros(len(columns[0]), bool)
    begins[:1] = True
    for column in columns:
        begins[1:] |= column[1:] != column[:-1]
    return begins


def spread(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Each member of each range: the range's number, and the member."""
    lengths = np.maximum(ends - starts, 0)
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts + lengths - np.cumsum(lengths))[owner]


def last_marked(marks: Flags) -> Ints:
    """For each place, the nearest marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), -1))


def next_marked(marks: Flags) -> Ints:
    """For each place, the nearest marked one from it on, or the length."""
    return len(marks) - 1 - last_marked(marks[::-1])[::-1]


def range_sums(values: NDArray[Any], starts: Ints, ends: Ints) -> Ints:
    """Of integers, which wrap around and so serve as keys that ignore order."""
    totals = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=totals[1:])
    return totals[ends] - totals[starts]


def group_max(groups: Ints, values: NDArray[Any], count: int, least: float = 0) -> NDArray[Any]:
    best = np.full(count, least, values.dtype)
    np.maximum.at(best, groups, values)
    return best


def ranks(groups: Ints, scores: Floats) -> Ints:
    """Each score's place in its group, from 0 for the best. The earlier of two equal ones wins."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - last_marked(changes(groups[order]))
    return places


def numbered(keys: NDArray[Any]) -> Ints:
    """Equal keys get equal numbers, from 0."""
    return np.unique(keys, return_inverse=True)[1]


def logit(chance: Floats, limit: float = 1e-4) -> Floats:
    chance = np.clip(chance, limit, 1 - limit)
    return np.log(chance / (1 - chance))


def sigmoid(score: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(score, -30, 30)))


class KeyIndex:
    """Finds the rows of well-mixed keys, several times faster than a binary search."""

    def __init__(self, keys: Ints) -> None:
        """`keys` are sorted and distinct."""
        self.size = len(keys)
        self._keys = np.append(keys, np.iinfo(np.int64).max)
        bits = max(2 * self.size, 2).bit_length()
        self._shift, self._middle = 64 - bits, 1 << (bits - 1)
        self._first = np.zeros((1 << bits) + 1, np.int32)
        np.cumsum(np.bincount((keys >> self._shift) + self._middle, minlength=1 << bits), out=self._first[1:])

    def find(self, keys: Ints) -> Ints:
        """Each key's row, or `size` for one that is absent."""
        rows = self._first[(keys >> self._shift) + self._middle].astype(np.int64)
        found = self._keys[rows]
        behind = np.flatnonzero(found < keys)
        while len(behind):
            rows[behind] += 1
            found[behind] = ahead = self._keys[rows[behind]]
            behind = behind[ahead < keys[behind]]
        rows[found != keys] = self.size
        return rows

    def incidence(self, rows: Ints, keys: Ints, row_count: int) -> sparse.csr_array:
        """A 1 for each row and each of its keys that the index holds."""
        columns = self.find(keys)
        held = columns < self.size
        ones = np.ones(held.sum(), np.float32)
        matrix = sparse.csr_array((ones, (rows[held], columns[held])), (row_count, self.size + 1))
        matrix.data[:] = 1
        return matrix

    def holds(self, keys: Ints) -> Flags:
        return self.find(keys) < self.size
