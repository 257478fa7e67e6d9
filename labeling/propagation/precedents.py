"""Finds the label in the sources whose surroundings are most like a span's."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from labeling.propagation.arrays import Flags, Floats, Ints, KeyIndex, mix, numbered, ranks, spread
from labeling.propagation.clues import Clues, surroundings
from labeling.propagation.context import Context
from labeling.propagation.kinship import Kin
from labeling.propagation.lessons import Lessons
from labeling.propagation.spans import Evidence, Spans

WORDINGS_PER_TYPE = 300
LABELS_COMPARED = 100
LEAST_LIKENESS = 0.3


class Shelf:
    """Some labels, indexed by their clues. A match is the share of a label's clues that a span has too."""

    def __init__(self, labels: Ints, scope: Ints, sides: Iterable[Clues]) -> None:
        """Labels are matched only with spans of the same `scope`."""
        self._sides = []
        for clues in sides:
            span, keys, _, weights = clues.take(np.flatnonzero(np.isin(clues.span, labels)))
            distinct, key = np.unique(mix(keys, scope[span]), return_inverse=True)
            holders = sparse.csr_array((weights, (key, span)), (len(distinct) + 1, len(scope)))
            self._sides.append((KeyIndex(distinct), holders))

    def match(self, scope: Ints, sides: Iterable[Clues]) -> list[sparse.csr_array]:
        """For each side, spans by labels."""
        return [
            index.incidence(clues.span, mix(clues.key, scope[clues.span]), len(scope)) @ holders
            for (index, holders), clues in zip(self._sides, sides, strict=True)
        ]


class Precedents:
    def __init__(self, sources: Context, lessons: Lessons, kin: Kin) -> None:
        layout, start, types = sources.layout, lessons.start, lessons.type
        sides = _weighted_clues(sources, lessons)
        document = layout.document[start]
        context = (*sources.left(start, 4), *sources.right(lessons.end - 1, 2))
        # Labels in the same wording stand for each other.
        self._wording = wording = mix(types, *context, layout.caption_key[layout.line[start]])
        self.well_founded: Flags = np.isin(wording, wording[lessons.in_checked_text])
        keys, self._own_label = np.unique(mix(wording, document), return_index=True)
        self._own_labels = KeyIndex(keys)

        first = np.flatnonzero(ranks(wording, np.zeros(len(start))) == 0)
        uses = np.bincount(numbered(wording))[numbered(wording)[first]]
        self._anywhere = Shelf(first[ranks(types[first], uses.astype(float)) < WORDINGS_PER_TYPE], types, sides)
        _, first = np.unique(mix(wording, kin.family[document]), return_index=True)
        self._in_family = Shelf(first, mix(types, kin.family[document]), sides)
        self._typical = _typical_matches(lessons, sides)

    def find(self, context: Context, kin: Kin, spans: Spans) -> tuple[Evidence, Ints]:
        """How well the best labels match, and for each span the best label's number, or -1."""
        sides = _clues_of(context, spans)
        document = context.layout.document[spans.start]
        anywhere = self._anywhere.match(spans.type, sides.values())
        in_family = self._in_family.match(mix(spans.type, kin.family[document]), sides.values())
        evidence = {}
        for name, one, other, typical in zip(sides, anywhere, in_family, self._typical, strict=True):
            evidence[f"like_{name}"] = likeness = np.maximum(_best(one)[0], _best(other)[0])
            evidence[f"lacks_{name}"] = np.maximum(typical[spans.type] - likeness, 0)
        (general, label), (own, own_label) = (_best(sum(found[1:], found[0])) for found in (anywhere, in_family))
        evidence["like_precedent"] = likeness = np.maximum(general, own)
        evidence["lacks_precedent"] = np.maximum(1 - likeness, 0)

        label = np.where(own >= 0.8 * general, own_label, label)
        nearest = self._own_labels.find(mix(self._wording[label], kin.source[document]))
        label = np.where(nearest < self._own_labels.size, np.append(self._own_label, -1)[nearest], label)
        return evidence, np.where(likeness < LEAST_LIKENESS, -1, label)


def _weighted_clues(sources: Context, lessons: Lessons) -> list[Clues]:
    """Rare words count most, and marks and masked values little. A label's weights on a side add up to under 1."""
    layout, sides = sources.layout, []
    symbols, counts = np.unique(sources.symbol, return_counts=True)
    worth = 0.1 + np.log1p(2 * len(layout.cases) / counts.clip(len(layout.cases)))
    worth *= np.where(np.isin(symbols, layout.word[sources.is_wording & layout.is_word]), 1, 0.3)
    for clues in surroundings(sources, lessons.start, lessons.end).values():
        clues = clues.take(np.unique(mix(clues.key, clues.span), return_index=True)[1])
        weight = clues.weight * worth[np.searchsorted(symbols, clues.symbol)]
        total = np.bincount(clues.span, weight, len(lessons.start)) + 0.3
        sides.append(clues._replace(weight=(weight / total[clues.span]).astype(np.float32)))
    return sides


def _typical_matches(lessons: Lessons, sides: list[Clues]) -> list[Floats]:
    """By side and type, how well labels match those of other documents: which clues a span ought to have."""
    document, count = lessons.layout.document[lessons.start], lessons.type_count
    field = numbered(mix(lessons.type, document))
    turn = ranks(field, np.zeros(len(field)))
    sample = np.flatnonzero(ranks(lessons.type, -turn.astype(float)) < LABELS_COMPARED)
    types, compared = lessons.type[sample], np.bincount(lessons.type[sample], minlength=count)
    has_peer = np.bincount(field[sample])[field[sample]] < compared[types]
    typical: list[Floats] = []
    asked = [clues.take(np.flatnonzero(np.isin(clues.span, sample))) for clues in sides]
    for matches in Shelf(sample, lessons.type, sides).match(lessons.type, asked):
        with_itself = np.bincount(types, _best(matches)[0][sample], count) / np.maximum(compared, 1)
        matches.data *= document[matches.tocoo().row] != document[matches.indices]
        with_others = np.bincount(types, _best(matches)[0][sample] * has_peer, count)
        typical.append((with_others + 0.8 * with_itself) / (np.bincount(types, has_peer, count) + 1))
    return typical


def _clues_of(context: Context, spans: Spans) -> dict[str, Clues]:
    """Worked out once for spans that differ only in their type."""
    _, first, place = np.unique(spans.start << 32 | spans.end, return_index=True, return_inverse=True)
    sides = {}
    for name, clues in surroundings(context, spans.start[first], spans.end[first]).items():
        order = np.argsort(clues.span, kind="stable")
        bounds = np.searchsorted(clues.span[order], np.arange(len(first) + 1))
        span, clue = spread(bounds[place], bounds[place + 1])
        sides[name] = clues.take(order[clue])._replace(span=span)
    return sides


def _best(matches: sparse.csr_array) -> tuple[Floats, Ints]:
    """Each row's highest value, and the first column that has it."""
    packed = np.rint(matches.data * 4096).astype(np.int64) << 32 | (0xFFFFFFFF - matches.indices.astype(np.int64))
    filled = np.flatnonzero(np.diff(matches.indptr))
    value, column = np.zeros(matches.shape[0], np.float32), np.full(matches.shape[0], -1)
    if len(filled):
        best = np.maximum.reduceat(packed, matches.indptr[filled])
        value[filled], column[filled] = (best >> 32) / 4096, 0xFFFFFFFF - (best & 0xFFFFFFFF)
    return value, column
