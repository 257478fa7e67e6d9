"""Greedy coverage across all clusters: each pick is the document that teaches most about the others."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from labeling.selection.phrases import Hashes

# Weights are whole numbers, so sums are exact and no result depends on the order of additions.
_UNIT = 1 << 20
# What a feature is still worth, in sixteenths, after 0, 1, 2... examples: a second example lets sources vote.
_WORTH = np.array([16, 4, 1, 0])
# Wording of one document alone teaches no other, but it is what propagation would get wrong there.
_ONE_OFF_WORTH = 8
# The share of a document's weight that goes to each group that it is in: its cluster, and its sub-cluster.
_GROUP_SHARE = 0.05
_NEVER = np.iinfo(np.int32).max


class Coverage:
    """Documents are rows, numbered as given; of two that are worth the same, the earlier is picked.

    Each document spreads its weight over its phrases, and a phrase weighs what its documents gave it: the documents
    that labeling it would unlock. A document weighs the square root of its length, since a long one holds more
    entities than a short one, but far fewer for each page.
    """

    def __init__(self, phrases: Sequence[Hashes], groupings: Sequence[Sequence[int | None]] = ()) -> None:
        count = len(phrases)
        lengths = np.fromiter(map(len, phrases), np.int64, count)
        keys = [np.concatenate([np.empty(0, np.uint32), *phrases]).astype(np.int64)]
        rows = [np.repeat(np.arange(count, dtype=np.int32), lengths)]
        for level, groups in enumerate(groupings, 1):
            members = [row for row, group in enumerate(groups) if group is not None]
            numbers = np.unique([groups[row] for row in members], return_inverse=True)[1]
            keys.append((level << 32) + numbers.astype(np.int64))
            rows.append(np.array(members, np.int32))
        self._keys, self._starts, self._rows = _shared_features(np.concatenate(keys), np.concatenate(rows), count)
        features = np.repeat(np.arange(len(self._keys), dtype=np.int32), np.diff(self._starts))

        document_weight = _UNIT * np.sqrt(np.maximum(lengths, 1))
        phrase_weight = np.floor(document_weight / np.maximum(lengths, 1))
        phrases_end = self._starts[np.searchsorted(self._keys, 1 << 32)]
        phrase_rows, group_rows = self._rows[:phrases_end], self._rows[phrases_end:]
        given = np.append(phrase_weight[phrase_rows], np.floor(_GROUP_SHARE * document_weight[group_rows]))
        self._weights = np.bincount(features, given, len(self._keys))
        one_offs = (lengths - np.bincount(phrase_rows, minlength=count)) * phrase_weight
        # Each document also has a feature of its own, of weight 1, so that one like no other is still worth a pick.
        self._gains = (
            np.bincount(self._rows, self._weights[features], count) * _WORTH[0] + one_offs * _ONE_OFF_WORTH + 1
        )
        self._total = self._weights.sum() + count
        self._covered = 0.0

        by_row = np.sort(self._rows.astype(np.int64) << 32 | features)
        self._features = by_row.astype(np.int32)
        self._row_starts = np.searchsorted(by_row, np.arange(count + 1) << 32)
        self._examples = np.zeros(len(self._keys), np.int32)
        self._first_step = np.full(len(self._keys), _NEVER, np.int32)
        self.taken: list[int] = []
        self.curve = [0.0]  # the share of the shared wording that is covered after 0, 1, 2... documents

    def take(self, row: int) -> None:
        features = self._features[self._row_starts[row] : self._row_starts[row + 1]]
        features = features[self._examples[features] < len(_WORTH) - 1]
        examples = self._examples[features]
        new = features[examples == 0]
        self._first_step[new] = len(self.taken)
        self._covered += self._weights[new].sum() + 1
        self._examples[features] += 1

        loss = self._weights[features] * (_WORTH[examples] - _WORTH[examples + 1])
        starts, sizes = self._starts[features], self._starts[features + 1] - self._starts[features]
        entries = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        np.subtract.at(self._gains, self._rows[entries], np.repeat(loss, sizes))
        self._gains[row] = 0
        self.taken.append(row)
        self.curve.append(float(self._covered / self._total))

    def pick(self, count: int, preference: NDArray[np.float64]) -> list[int]:
        """Take up to `count` more documents. `preference` scales each one's gain; 0 rules it out."""
        before = len(self.taken)
        for _ in range(min(count, len(preference))):
            scores = self._gains * preference
            best = int(scores.argmax())
            if scores[best] <= 0:
                break
            self.take(best)
        return self.taken[before:]

    def seen_before(self, step: int, phrases: Hashes) -> NDArray[np.bool_]:
        """For each phrase, whether one of the first `step` documents taken has it."""
        if not len(self._keys):
            return np.zeros(len(phrases), bool)
        features = np.minimum(np.searchsorted(self._keys, phrases), len(self._keys) - 1)
        return (self._keys[features] == phrases) & (self._first_step[features] < step)


def _shared_features(
    keys: NDArray[np.int64], rows: NDArray[np.int32], row_count: int
) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.int32]]:
    """The keys that two or more rows have, in order; where each one's rows start; and those rows."""
    # One sort of packed pairs is several times as fast as an indirect sort.
    row_bits = row_count.bit_length()
    pairs = np.sort(keys << row_bits | rows)
    keys = pairs >> row_bits
    repeats = keys[1:] == keys[:-1]
    shared = np.zeros(len(keys), bool)
    shared[1:] = repeats
    shared[:-1] |= repeats
    keys, pairs = keys[shared], pairs[shared]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.append(starts, len(keys)), (pairs & (1 << row_bits) - 1).astype(np.int32)
