"""The paper's σ, χ and τ over sparse matrices. A document is a group of one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clustering.features import KIND_SHIFT, WEIGHTS, FeatureIds, is_doubt, is_font, is_look

Indices = NDArray[np.intp]
Numbers = NDArray[np.floating[Any]]
Measure = Callable[[Numbers, Numbers], Numbers]

# However short a template, it must account for a fair part of a longer one to count as lying within it.
_GREATEST_SIZE_RATIO = 3
_ROWS_AT_ONCE = 1024
_MOST_NEIGHBOURS = 5
# Two clusters that are typeset alike gain this much, in full from the upper similarity of their looks.
_LOOK_BONUS = 0.25
_LOOKS_ALIKE = (0.15, 0.45)
_LEAST_WORDING = 0.3
# Scans, known by having no fonts, gain too: OCR spoils some wording, and most of the look.
# The gain runs from the first to the second as the two sides' percentages of doubtful words add up.
_SCAN_BONUS = (0.06, 0.3)
_DOUBTS = (0, 10)


def mean_size(one: Numbers, other: Numbers) -> Numbers:
    """The paper's divisor for χ."""
    return (one + other) / 2


def smaller_size(one: Numbers, other: Numbers) -> Numbers:
    """With this divisor, a template's short form is like its long one."""
    return np.maximum(np.minimum(one, other), np.maximum(one, other) / _GREATEST_SIZE_RATIO)


class Profile(NamedTuple):
    """One group: how many of its documents have each feature."""

    ids: FeatureIds
    counts: NDArray[np.uint32]
    documents: int

    def pack(self) -> bytes:
        return np.concatenate([[self.documents], self.ids, self.counts]).astype("<u4").tobytes()

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> Profile:
        numbers = np.frombuffer(packed, "<u4")
        middle = 1 + len(numbers) // 2
        return cls(numbers[1:middle], numbers[middle:], int(numbers[0]))


class Pairs(NamedTuple):
    rows: Indices
    columns: Indices
    similarity: Numbers

    def where(self, chosen: NDArray[Any]) -> Pairs:
        return Pairs(self.rows[chosen], self.columns[chosen], self.similarity[chosen])

    def best(self, count: int = 1) -> Pairs:
        """Each row's most similar columns. A tie goes to the earlier one."""
        ordered = self.where(np.lexsort((self.columns, -self.similarity, self.rows)))
        rank = np.arange(len(ordered.rows)) - np.searchsorted(ordered.rows, ordered.rows)
        return ordered.where(rank < count)


def _numbered(keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """What `np.unique` gives with its inverse. Sorting keys that carry their places beats its argsort several times."""
    place_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + place_bits > 64:
        distinct, inverse = np.unique(keys, return_inverse=True)
        return distinct, inverse.astype(np.int32)
    packed = keys.astype(np.uint64) << place_bits | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    ordered, is_first = packed >> place_bits, np.ones(len(keys), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    numbers = np.empty(len(keys), np.int32)
    numbers[(packed & (1 << place_bits) - 1).view(np.int64)] = np.cumsum(is_first, dtype=np.int32) - 1
    return ordered[is_first], numbers


@dataclass(frozen=True, eq=False)
class Profiles:
    """Many groups, a row each, over one set of columns."""

    counts: sparse.csr_array
    documents: Indices
    ids: FeatureIds  # of the columns

    @classmethod
    def of(cls, groups: Sequence[Profile | FeatureIds], scopes: Sequence[int] | None = None) -> Profiles:
        """Rows with different `scopes` share no column, so that many small problems are solved as one."""
        features = [group.ids if isinstance(group, Profile) else group for group in groups]
        lengths = [len(ids) for ids in features]
        keys = np.concatenate([np.empty(0, np.uint32), *features])
        if scopes is not None:
            keys = keys | np.repeat(np.array(scopes, np.uint64) << np.uint64(32), lengths)
        distinct, columns = _numbered(keys)
        starts = np.cumsum([0, *lengths], dtype=np.int32)
        counts, documents = np.ones(len(keys)), np.ones(len(groups), np.intp)
        for row, group in enumerate(groups):
            if isinstance(group, Profile):
                counts[starts[row] : starts[row + 1]], documents[row] = group.counts, group.documents
        matrix = sparse.csr_array((counts, columns, starts), shape=(len(groups), len(distinct)))
        return cls(matrix, documents, distinct.astype(np.uint32))

    def __len__(self) -> int:
        return len(self.documents)

    def profile(self, row: int) -> Profile:
        span = slice(*self.counts.indptr[row : row + 2])
        counts = self.counts.data[span].astype(np.uint32)
        return Profile(self.ids[self.counts.indices[span]], counts, int(self.documents[row]))

    def take(self, rows: Indices) -> Profiles:
        return Profiles(self.counts[rows], self.documents[rows], self.ids)

    def extended(self, more: Profiles) -> Profiles:
        counts = sparse.vstack([self.counts, more.counts], format="csr")
        return Profiles(counts, np.concatenate([self.documents, more.documents]), self.ids)

    def summed(self, labels: Indices) -> Profiles:
        """Row `n` of the result joins the rows labelled `n`: the paper's equation 4."""
        rows = np.arange(len(self), dtype=np.int32)
        shape = (int(labels.max(initial=-1)) + 1, len(self))
        membership = sparse.csr_array((np.ones(len(self)), (labels.astype(np.int32), rows)), shape=shape)
        return Profiles(membership @ self.counts, (membership @ self.documents).astype(np.intp), self.ids)

    def cleaned(self) -> Profiles:
        """Phase II: a group of five or more forgets what only one of its documents has, and beyond ten, two."""
        too_few = np.select([self.documents > 10, self.documents > 4], [2, 1], 0)
        return self._keeping(self.counts.data > self._by_entry(too_few))

    def only(self, wanted: Callable[[FeatureIds], NDArray[np.bool_]]) -> Profiles:
        return self._keeping(wanted(self.ids)[self.counts.indices])

    @cached_property
    def look(self) -> Profiles:
        return self.only(is_look)

    @cached_property
    def without_look(self) -> Profiles:
        return self.only(lambda ids: ~is_look(ids))

    def _keeping(self, entries: NDArray[np.bool_]) -> Profiles:
        counts = self.counts.copy()
        counts.data *= entries
        counts.eliminate_zeros()
        return Profiles(counts, self.documents, self.ids)

    def _by_entry(self, by_row: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_row, np.diff(self.counts.indptr))

    def _holding(self, data: Numbers) -> sparse.csr_array:
        return sparse.csr_array((data, self.counts.indices, self.counts.indptr), shape=self.counts.shape)

    @cached_property
    def confidence(self) -> sparse.csr_array:
        """σ: the share of a group's documents that have each feature."""
        return self._holding(self.counts.data / self._by_entry(self.documents))

    @cached_property
    def weighted(self) -> sparse.csr_array:
        return self._holding(self.confidence.data * WEIGHTS[self.ids[self.counts.indices] >> KIND_SHIFT])

    @cached_property
    def sizes(self) -> Numbers:
        """Each feature counts by its σ, so that rare ones do not make a large group repel its own kind."""
        return np.maximum(self.weighted.sum(axis=1), 1e-9)

    @property
    def mean_confidence(self) -> Numbers:
        """τ."""
        return self.confidence.sum(axis=1) / np.maximum(np.diff(self.counts.indptr), 1)

    def shared(self, other: Profiles) -> sparse.csr_array:
        """χ's numerator, for each row here with each row there."""
        return self.weighted @ other.confidence.T

    def row_by_row(self, other: Profiles, measure: Measure = mean_size) -> Numbers:
        """χ of each row with the other's row of that number."""
        return self.weighted.multiply(other.confidence).sum(axis=1) / measure(self.sizes, other.sizes)

    def likeness_to(self, groups: Profiles, labels: Indices) -> Numbers:
        """χ of each row with the group that its label names. Unlike `row_by_row`, it copies no group."""
        wanted = self._by_entry(labels) * len(self.ids) + self.counts.indices
        held = groups._by_entry(np.arange(len(groups))) * len(self.ids) + groups.counts.indices
        order = np.argsort(held)
        places = np.searchsorted(held[order], wanted)
        found = np.append(held[order], -1)[places] == wanted
        shared = self.weighted.data * found * np.append(groups.confidence.data[order], 0)[places]
        return self._holding(shared).sum(axis=1) / mean_size(self.sizes, groups.sizes[labels])

    def covered_by(self, other: Profiles) -> Numbers:
        """The share of each row's features that the other's row of that number has at all."""
        return self.weighted.multiply(other.counts.sign()).sum(axis=1) / self.sizes

    def similar(self, other: Profiles, least: float, measure: Measure = mean_size) -> Pairs:
        """All the pairs of a row here and a row there whose χ is at least `least`."""
        by_feature = other.confidence.T.tocsr()
        # Rounding must not decide a pair that lies exactly on the threshold.
        least -= 1e-9
        least_share = least * measure(np.ones(1), np.zeros(1))[0]
        shares = self._holding(self.weighted.data / self._by_entry(self.sizes))
        found = [Pairs(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
        for start in range(0, len(self), _ROWS_AT_ONCE):
            product = shares[start : start + _ROWS_AT_ONCE] @ by_feature
            entries = np.flatnonzero(product.data >= least_share)
            rows, columns = start + np.searchsorted(product.indptr, entries, "right") - 1, product.indices[entries]
            similarity = product.data[entries] * self.sizes[rows] / measure(self.sizes[rows], other.sizes[columns])
            found.append(Pairs(rows, columns, similarity).where(similarity >= least))
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))


# The nearest groups to some rows, down to a least similarity.
Neighbours = Callable[[Profiles, Indices, float], Pairs]


def neighbours(groups: Profiles, rows: Indices, least: float, measure: Measure = mean_size) -> Pairs:
    pairs = groups.take(rows).similar(groups, least, measure)
    pairs = pairs._replace(rows=rows[pairs.rows])
    return pairs.where(pairs.rows != pairs.columns).best(_MOST_NEIGHBOURS)


def template_neighbours(groups: Profiles, rows: Indices, least: float) -> Pairs:
    """Wording decides. One program's filings vary more in it than two firms' copies of a model, so the look helps."""
    doubts = groups.look.only(is_doubt).confidence.sum(axis=1)
    greatest_bonus = max(_LOOK_BONUS, float(np.interp(2 * doubts.max(), _DOUBTS, _SCAN_BONUS)))
    pairs = neighbours(groups.without_look, rows, max(least - greatest_bonus, _LEAST_WORDING), smaller_size)
    looks = groups.look.take(pairs.rows).row_by_row(groups.look.take(pairs.columns), smaller_size)
    scanned = np.diff(groups.look.only(is_font).counts.indptr) == 0
    allowance = np.interp(doubts[pairs.rows] + doubts[pairs.columns], _DOUBTS, _SCAN_BONUS)
    allowance *= scanned[pairs.rows] | scanned[pairs.columns]
    bonus = np.maximum(np.interp(looks, _LOOKS_ALIKE, (0, _LOOK_BONUS)), allowance)
    pairs = pairs._replace(similarity=pairs.similarity + bonus)
    return pairs.where(pairs.similarity >= least)
