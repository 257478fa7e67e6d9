"""Finds the label in the sources whose surroundings are most like a span's, allowing for words that come and go."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from labeling.propagation.arrays import Flags, Floats, Ints, KeyIndex, changes, mix, numbered, pick, ranks, spread
from labeling.propagation.context import Context
from labeling.propagation.kinship import Kin
from labeling.propagation.lessons import Lessons
from labeling.propagation.spans import Evidence, Spans

UNITS_COMPARED = 10
WORDINGS_PER_TYPE = 300
LABELS_COMPARED = 100
LEAST_LIKENESS = 0.3
# Each clue is a row number, a key, a word and a weight.
Clues = tuple[Ints, Ints, Ints, Floats]


class Shelf:
    """Labels indexed by their clues. A match is the share of a label's clues that a span has too."""

    def __init__(self, labels: Ints, scope: Ints, clues: list[tuple[Ints, Ints, Floats]]) -> None:
        self._sides = []
        shelved = np.zeros(len(scope), bool)
        shelved[labels] = True
        for rows, keys, weights in clues:
            mine = shelved[rows]
            distinct, key = np.unique(mix(keys[mine], scope[rows[mine]]), return_inverse=True)
            holders = sparse.csr_array((weights[mine], (key, rows[mine])), (len(distinct) + 1, len(scope)))
            self._sides.append((KeyIndex(distinct), holders))

    def match(self, scope: Ints, clues: list[tuple[Ints, Ints]]) -> list[sparse.csr_array]:
        matches = []
        for (index, holders), (rows, keys) in zip(self._sides, clues, strict=True):
            found = index.find(mix(keys, scope[rows]))
            seen = found < index.size
            ones = np.ones(seen.sum(), np.float32)
            asked = sparse.csr_array((ones, (rows[seen], found[seen])), (len(scope), index.size + 1))
            asked.data[:] = 1
            matches.append(asked @ holders)
        return matches


class Precedents:
    def __init__(self, sources: Context, lessons: Lessons, kin: Kin) -> None:
        layout, start, end = sources.layout, lessons.start, lessons.end
        words, counts = np.unique(sources.symbol, return_counts=True)
        real_words = np.unique(layout.word[sources.is_wording & layout.is_word])
        weighted = []
        for _, (rows, keys, symbols, weights) in _surroundings(sources, start, end):
            rarity = np.log1p(2 * len(layout.cases) / counts[np.searchsorted(words, symbols)].clip(len(layout.cases)))
            weights = weights * (rarity + 0.1) * np.where(np.isin(symbols, real_words), 1, 0.3)
            _, first = np.unique(mix(keys, rows), return_index=True)
            rows, keys, weights = rows[first], keys[first], weights[first]
            totals = np.bincount(rows, weights, len(start)) + 0.3
            weighted.append((rows, keys, (weights / totals[rows]).astype(np.float32)))

        line = layout.line[start]
        wording = mix(
            lessons.type,
            *sources.left(start, 4),
            *sources.right(end - 1, 2),
            pick(layout.line_key, layout.caption[line]),
        )
        _, first, uses = np.unique(wording, return_index=True, return_counts=True)
        first, uses = np.sort(first), uses[np.argsort(first)]
        commonest = first[ranks(lessons.type[first], uses.astype(float)) < WORDINGS_PER_TYPE]
        self._anywhere = Shelf(commonest, lessons.type, weighted)
        family = kin.family[layout.document[start]]
        _, first = np.unique(mix(wording, family), return_index=True)
        self._in_family = Shelf(first, mix(lessons.type, family), weighted)
        self._wording = wording
        self.well_founded: Flags = np.isin(wording, wording[lessons.in_checked_text])
        keys, self._own_label = np.unique(mix(wording, layout.document[start]), return_index=True)
        self._own_labels = KeyIndex(keys)

        # How closely each type's labels resemble those of other documents tells which clues to insist on.
        sample = np.flatnonzero(
            ranks(lessons.type, -ranks(mix(lessons.type, layout.document[start]), np.zeros(len(start))))
            < LABELS_COMPARED
        )
        chosen = np.isin(np.arange(len(start)), sample)
        clues = [(rows[chosen[rows]], keys[chosen[rows]]) for rows, keys, _ in weighted]
        types, document = lessons.type[sample], layout.document[start]
        compared = np.bincount(types, minlength=lessons.type_count)
        has_peer = (
            np.bincount(numbered(mix(types, document[sample])))[numbered(mix(types, document[sample]))]
            < compared[types]
        )
        self._typical = []
        for matches in Shelf(sample, lessons.type, weighted).match(lessons.type, clues):
            at_best = np.bincount(types, _best(matches)[0][sample], lessons.type_count) / np.maximum(compared, 1)
            matches.data *= document[matches.tocoo().row] != document[matches.indices]
            totals = np.bincount(types, _best(matches)[0][sample] * has_peer, lessons.type_count)
            self._typical.append((totals + 0.8 * at_best) / (np.bincount(types, has_peer, lessons.type_count) + 1))

    def find(self, context: Context, kin: Kin, spans: Spans) -> tuple[Evidence, Ints]:
        """How well the best labels match, and for each span the best label's number, or -1."""
        _, first, place = np.unique(spans.start << 32 | spans.end, return_index=True, return_inverse=True)
        names, clues = [], []
        for name, (rows, keys, _, _) in _surroundings(context, spans.start[first], spans.end[first]):
            order = np.argsort(rows, kind="stable")
            bounds = np.searchsorted(rows[order], np.arange(len(first) + 1))
            span, clue = spread(bounds[place], bounds[place + 1])
            names.append(name)
            clues.append((span, keys[order][clue]))
        document = context.layout.document[spans.start]
        anywhere = self._anywhere.match(spans.type, clues)
        in_family = self._in_family.match(mix(spans.type, kin.family[document]), clues)
        evidence = {
            f"like_{name}": np.maximum(_best(one)[0], _best(other)[0])
            for name, one, other in zip(names, anywhere, in_family, strict=True)
        }
        for name, typical in zip(names, self._typical, strict=True):
            evidence[f"lacks_{name}"] = np.maximum(typical[spans.type] - evidence[f"like_{name}"], 0)
        (general, label), (own, own_label) = (_best(sum(sides[1:], sides[0])) for sides in (anywhere, in_family))
        evidence["like_precedent"] = np.maximum(general, own)
        evidence["lacks_precedent"] = np.maximum(1 - evidence["like_precedent"], 0)
        label = np.where(own >= 0.8 * general, own_label, label)
        label[evidence["like_precedent"] < LEAST_LIKENESS] = -1
        # Labels in the same wording stand for each other, so name the one in the nearest source.
        nearest = self._own_labels.find(mix(self._wording[label], kin.source[document]))
        return evidence, np.where(
            (label >= 0) & (nearest < self._own_labels.size), np.append(self._own_label, -1)[nearest], label
        )


def _best(matches: sparse.csr_array) -> tuple[Floats, Ints]:
    """Each row's highest value, and the first column that has it."""
    packed = np.rint(matches.data * 4096).astype(np.int64) << 32 | (0xFFFFFFFF - matches.indices.astype(np.int64))
    filled = np.flatnonzero(np.diff(matches.indptr))
    value, column = np.zeros(matches.shape[0], np.float32), np.full(matches.shape[0], -1)
    if len(filled):
        best = np.maximum.reduceat(packed, matches.indptr[filled])
        value[filled], column[filled] = (best >> 32) / 4096, 0xFFFFFFFF - (best & 0xFFFFFFFF)
    return value, column


def _surroundings(context: Context, start: Ints, end: Ints) -> Iterator[tuple[str, Clues]]:
    layout = context.layout
    yield "before", _in_reading_order(context, context.unit[start], -1)
    yield "after", _in_reading_order(context, context.unit[end - 1], 1)
    line = layout.line[start]
    caption = layout.caption[line]
    yield "row", _words(context, pick(layout.line_start, caption), pick(layout.line_end, caption))
    yield "heading", _words(context, layout.heading_start[start], layout.heading_end[start])
    yield "nearby", _on_the_page(context, start)


def _in_reading_order(context: Context, units: Ints, direction: int) -> Clues:
    steps = np.arange(1, UNITS_COMPARED + 1)
    others = np.clip(units[:, None] + direction * steps, 0, len(context.symbol) - 1)
    rows, step = np.nonzero(
        (context.stretch[others] == context.stretch[units, None]) & (abs(others - units[:, None]) == steps)
    )
    symbols = context.symbol[others[rows, step]]
    close = step < 4
    keys = np.concatenate([mix(symbols, 0), mix(symbols[close], step[close] + 1)])
    weights = 0.8 ** np.concatenate([step, step[close]])
    return np.concatenate([rows, rows[close]]), keys, np.concatenate([symbols, symbols[close]]), weights


def _words(context: Context, start: Ints, end: Ints) -> Clues:
    rows, tokens = spread(start, np.minimum(end, start + 12))
    mine = context.is_wording[tokens] & context.layout.is_word[tokens]
    words = context.layout.word[tokens[mine]]
    return rows[mine], words, words, np.ones(len(words))


def _on_the_page(context: Context, start: Ints) -> Clues:
    """The words around, each with where it stands: what anchors a value on a form."""
    layout = context.layout
    anchors = np.flatnonzero(context.is_wording & layout.is_word)
    height = numbered(layout.sheet) * 20000 + ((layout.top + layout.bottom) * 5000).astype(np.int64)
    anchors = anchors[np.argsort(height[anchors], kind="stable")]
    rows, found = spread(*np.searchsorted(height[anchors], [height[start] - 550, height[start] + 250]))
    tokens = anchors[found]
    across, down = layout.x0[tokens] - layout.x0[start][rows], (height[tokens] - height[start][rows]) / 10000
    close = (abs(across) < 0.3) & (tokens != start[rows])
    rows, words, across, down = rows[close], layout.word[tokens[close]], across[close], down[close]
    level = np.sign(np.rint(down / 0.012)).astype(np.int64)
    cell = [np.floor(across / 0.12 + shift).astype(np.int64) * 2 + n for n, shift in enumerate((0.25, 0.75))]
    keys = np.concatenate([mix(words, level, column) for column in cell])
    weights = np.exp(-abs(across) / 0.2 - abs(down) / 0.03)
    return np.tile(rows, 2), keys, np.tile(words, 2), np.tile(weights, 2)
