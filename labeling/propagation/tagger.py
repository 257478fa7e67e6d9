"""Proposes spans, and weighs each by what the sources' counts say of its start, its end and its inside."""

from dataclasses import dataclass

import numpy as np

from labeling.propagation import views
from labeling.propagation.arrays import (
    Flags,
    Floats,
    Ints,
    KeyIndex,
    changes,
    group_max,
    key_of,
    last_marked,
    logit,
    mix,
    next_marked,
    range_sums,
    ranks,
    spread,
)
from labeling.propagation.context import Context
from labeling.propagation.kinship import Kin
from labeling.propagation.layout import Gap, Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.tallies import Chain, Tally
from labeling.propagation.views import View
from labeling.propagation.vocabulary import Kind

Evidence = dict[str, Floats]

LEAST_START_RATE = 0.004
ENDS_PER_START = 4
_OPENING, _CLOSING = ([key_of(mark) for mark in marks] for marks in ("([", ")]"))
START_VIEWS = [
    *(views.opening, views.word, views.before, views.around),
    *(views.row, views.column, views.above, views.section, views.place),
]
END_VIEWS = [views.closing, views.word, views.after]
INSIDE_VIEWS = [views.word, views.pairs]
# These are also counted within each family of sources, and within each single source.
LOCAL_VIEWS = {views.before, views.after, views.around, views.row, views.place}


@dataclass(frozen=True)
class Spans:
    start: Ints
    end: Ints
    type: Ints
    evidence: Evidence

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: Ints | Flags) -> "Spans":
        evidence = {name: values[rows] for name, values in self.evidence.items()}
        return Spans(self.start[rows], self.end[rows], self.type[rows], evidence)


class Question:
    """How likely a token is to start, end or lie in a label of a type, in the light of several views."""

    def __init__(
        self, name: str, viewpoints: list[View], sources: Context, lessons: Lessons, outcomes: Ints, kin: Kin
    ) -> None:
        self._name = name
        tokens = np.flatnonzero(lessons.checked.any(axis=1))
        facts = (outcomes[tokens], lessons.checked[tokens], lessons.group)
        self._base = Chain(views.kind(sources, tokens), *facts)
        self.chains = {view: Chain(view(sources, tokens), *facts) for view in viewpoints}
        self._local = {
            view: [Chain(levels, *facts) for levels in _scoped(view(sources, tokens), sources.layout, tokens, kin)]
            for view in viewpoints
            if view in LOCAL_VIEWS
        }

    def ask(self, context: Context, kin: Kin, tokens: Ints, types: Ints) -> Evidence:
        """Log-odds, each against those of the more general view."""
        tokens, row = np.unique(tokens, return_inverse=True)
        base = self._base.chance(views.kind(context, tokens), row, types, np.full(len(row), 0.01, np.float32))
        base_odds = logit(base)
        likeness = kin.likeness[context.layout.document[tokens]].astype(np.float32)[row]
        evidence = {f"{self._name}": base_odds}
        for view, chain in self.chains.items():
            name, levels = f"{self._name}_{view.__name__}", view(context, tokens)
            chance = chain.chance(levels, row, types, base)
            odds = logit(chance)
            evidence[name] = odds - base_odds
            if view in self._local:
                scopes = zip(("family", "nearest"), self._local[view], _scoped(levels, context.layout, tokens, kin))
                for scope, local, local_levels in scopes:
                    start = np.clip(chance, 0.02, 0.9)
                    evidence[f"{name}_{scope}"] = (logit(local.chance(local_levels, row, types, start)) - logit(start)) * likeness
        return evidence


def _scoped(levels: list[Ints], layout: Layout, tokens: Ints, kin: Kin) -> list[list[Ints]]:
    documents = layout.document[tokens]
    return [[mix(keys, scope[documents]) for keys in levels[1:]] for scope in (kin.family, kin.source)]


class Cues:
    """The words near a token in any order, for wording that no source has as such."""

    def __init__(self, sources: Context, lessons: Lessons) -> None:
        tokens = np.flatnonzero(lessons.checked.any(axis=1) & (~sources.is_wording | (lessons.starting >= 0)))
        self._base = Chain(views.kind(sources, tokens), lessons.starting[tokens], lessons.checked[tokens], lessons.group)
        self._tallies = {}
        for name, rows, keys in views.cues(sources, tokens):
            self._tallies[name] = Tally(keys, lessons.starting[tokens[rows]], lessons.checked[tokens[rows]], lessons.group)

    def ask(self, context: Context, tokens: Ints, types: Ints) -> Evidence:
        tokens, row = np.unique(tokens, return_inverse=True)
        base = self._base.chance(views.kind(context, tokens), row, types, np.full(len(row), 0.01, np.float32))
        evidence = {}
        for name, rows, keys in views.cues(context, tokens):
            bounds = np.searchsorted(rows, np.arange(len(tokens) + 1))
            span, cue = spread(bounds[row], bounds[row + 1])
            hits, trials = self._tallies[name].counts(keys, cue, types[span])
            lift = np.log((hits / base[span] + 2) / (trials + 2))
            evidence[f"cue_{name}"] = group_max(span, lift, len(row))
            evidence[f"cues_{name}"] = np.bincount(span, lift, len(row)) / np.sqrt(np.bincount(span, trials > 0, len(row)) + 1)
        return evidence


class Edges:
    """The chance that a label which holds a token stops there."""

    def __init__(self, view: View, sources: Context, lessons: Lessons, stops: Ints) -> None:
        self._view = view
        tokens = np.flatnonzero(lessons.inside >= 0)
        levels, types = view(sources, tokens), lessons.inside[tokens]
        facts = (np.where(stops[tokens] >= 0, 0, -1), np.ones((len(tokens), 1), bool), np.zeros(1, np.int64))
        self._chain = Chain(self._by_type(levels, types), *facts)

    def chance(self, context: Context, tokens: Ints, types: Ints) -> Floats:
        levels = self._by_type(self._view(context, tokens), types)
        rows = np.arange(len(tokens))
        chance = self._chain.chance(levels, rows, np.zeros_like(rows), np.full(len(rows), 0.4, np.float32))
        return np.clip(chance, 0.003, 0.997)

    @staticmethod
    def _by_type(levels: list[Ints], types: Ints) -> list[Ints]:
        """What holds for all types comes first, since a type may have few labels."""
        return [levels[0], *(mix(keys, types) for keys in levels)]


class Tagger:
    def __init__(self, sources: Context, lessons: Lessons, kin: Kin) -> None:
        self._starts = Question("start", START_VIEWS, sources, lessons, lessons.starting, kin)
        self._ends = Question("end", END_VIEWS, sources, lessons, lessons.ending, kin)
        self._insides = Question("inside", INSIDE_VIEWS, sources, lessons, lessons.inside, kin)
        self.cues = Cues(sources, lessons)
        self._edge_after = Edges(views.edge_after, sources, lessons, lessons.ending)
        self._edge_before = Edges(views.edge_before, sources, lessons, lessons.starting)
        self._count = np.bincount(lessons.type, minlength=lessons.type_count)
        self._value_words = KeyIndex(np.unique(sources.layout.word[lessons.inside >= 0]))
        lengths = lessons.end - lessons.start
        self._longest = np.zeros(lessons.type_count, np.int64)
        np.maximum.at(self._longest, lessons.type, 2 * lengths + 6)
        sizes = _size(sources.layout, lessons.start, lessons.end)
        self._size = np.bincount(lessons.type, sizes, lessons.type_count) / np.maximum(self._count, 1)
        squares = np.bincount(lessons.type, (sizes - self._size[lessons.type]) ** 2, lessons.type_count)
        self._size_spread = np.sqrt((squares + 0.4) / (self._count + 1))
        whole = _fills_lines(sources.layout, lessons.start, lessons.end)
        self._whole = (np.bincount(lessons.type, whole, lessons.type_count) + 0.5) / (self._count + 1)
        tried = np.ones((len(lengths), 1), bool)
        self._forms = {
            name: Tally(keys, lessons.type, tried, np.zeros_like(lessons.group))
            for name, keys in forms(sources.layout, lessons.start, lessons.end).items()
        }

    def propose(self, context: Context, kin: Kin, fixed: Flags) -> Spans:
        """`fixed` marks the wording that the sources have in the same context, and never in a label."""
        layout = context.layout
        in_values = self._value_words.find(layout.word) < self._value_words.size
        starts, types = self._find_starts(context, np.flatnonzero(~fixed))
        of_starts = self._starts.ask(context, kin, starts, types)
        of_starts["edge_before"] = np.log(self._edge_before.chance(context, starts, types))

        barrier = np.append(next_marked(fixed & (np.roll(fixed, 1) | ~in_values) | layout.opens)[1:], layout.size)
        owner, last = spread(starts, np.minimum(barrier[starts], starts + self._longest[types]))
        first = last_marked(changes(owner))
        pairs, pair = np.unique(last * len(self._count) + types[owner], return_inverse=True)
        tokens, token_types = np.divmod(pairs, len(self._count))
        stop = self._edge_after.chance(context, tokens, token_types)
        begin = self._edge_before.chance(context, tokens, token_types)

        def so_far(values: Floats) -> Floats:
            """Summed from each span's start, in whole numbers so that the result is the same in any batch."""
            return range_sums(np.rint(values * 1024).astype(np.int64)[pair], first, np.arange(1, len(pair) + 1)) / 1024

        length = last - starts[owner] + 1
        inner = {
            "edge_after": np.log(stop)[pair],
            "runs_past_end": so_far(np.log1p(-stop)) - np.log1p(-stop)[pair],
            "runs_past_start": so_far(np.log1p(-begin)) - np.log1p(-begin)[pair[first]],
        }
        hits, trials = self._ends.chains[views.after].tallies[1].counts(views.after(context, tokens)[1], np.arange(len(tokens)), token_types)
        promise = inner["edge_after"] + 0.5 * inner["runs_past_end"] + 3 * (hits / (trials + 1))[pair]
        kept = np.flatnonzero(ranks(owner, promise) < ENDS_PER_START)
        inner["x_runs_past_end"] = -np.log1p(-inner["runs_past_end"])
        inner["x_runs_past_start"] = -np.log1p(-inner["runs_past_start"])
        inner["x_fixed"] = so_far(fixed[tokens])
        inner["x_stock"] = so_far(layout.stock[tokens] / 3) / length
        insides = self._insides.ask(context, kin, tokens, token_types)
        for name, odds in insides.items():
            inner[name] = so_far(odds) / length
        inner["foreign"] = so_far(np.minimum(insides["inside_word"], 0))
        inner["wording"] = so_far(context.is_wording[tokens] & layout.is_word[tokens]) / length
        inner["doubtful_reading"] = so_far(1 - layout.confidence[tokens] / 100) / length
        inner["breaks"] = so_far(layout.gap[tokens] >= Gap.CELL) - (layout.gap[last[first]] >= Gap.CELL)

        owner, last = owner[kept], last[kept]
        start, end, types = starts[owner], last + 1, types[owner]
        evidence = {name: values[owner] for name, values in of_starts.items()}
        evidence |= {name: values[kept] for name, values in inner.items()}
        evidence |= self._ends.ask(context, kin, last, types)
        evidence |= self._weigh_forms(layout, start, end, types)
        return Spans(start, end, types, evidence)

    def _find_starts(self, context: Context, tokens: Ints) -> tuple[Ints, Ints]:
        likely = np.zeros((len(tokens), len(self._count)), bool)
        for view, level in ((views.opening, 0), (views.word, 2), (views.before, 0), (views.row, 0), (views.above, 0)):
            hits, trials = self._starts.chains[view].tallies[level].table(view(context, tokens)[level])
            likely |= hits > LEAST_START_RATE * trials
        rows, types = np.nonzero(likely)
        return tokens[rows], types

    def _weigh_forms(self, layout: Layout, start: Ints, end: Ints, types: Ints) -> Evidence:
        rows, count = np.arange(len(start)), self._count[types]
        evidence = {}
        for name, keys in forms(layout, start, end).items():
            hits, _ = self._forms[name].counts(keys, rows, types)
            evidence[f"{name}_met"] = (hits > 0).astype(np.float32)
            evidence[name] = np.log((hits + 0.5) / (count + 1))
        deviation = (_size(layout, start, end) - self._size[types]) / self._size_spread[types]
        evidence["too_short"] = np.log1p(np.minimum(deviation, 0) ** 2)
        evidence["too_long"] = np.log1p(np.maximum(deviation, 0) ** 2)
        whole = _fills_lines(layout, start, end)
        evidence["whole_line"] = whole
        evidence["whole_line_habit"] = np.log(np.where(whole, self._whole[types], 1 - self._whole[types]))
        one_line = layout.line[start] == layout.line[end - 1]
        evidence["one_whole_line"] = whole & one_line & (end - start > 1)
        opened = np.isin(layout.text, _OPENING).astype(np.int64) - np.isin(layout.text, _CLOSING)
        evidence["x_unbalanced"] = range_sums(opened, start, end) != 0
        evidence["x_styles"] = range_sums(changes(layout.style), start + 1, end) > 0
        glued = (layout.gap == Gap.NONE) & ((layout.kind != Kind.MARK) | layout.is_joint)
        glued = np.append(glued & np.roll((layout.kind != Kind.MARK) | layout.is_joint, 1), False)
        evidence["cuts_word"] = glued[start] | glued[end]
        return evidence


def forms(layout: Layout, start: Ints, end: Ints) -> dict[str, Ints]:
    """Keys for a span's outline, such as number, month, number; for its exact shapes; and for its text."""
    turns = mix(np.roll(layout.outline, 1), layout.outline) * changes(layout.outline)
    return {
        "frame": mix(
            *(np.where(layout.kind[edge] == Kind.MARK, layout.outline[edge], layout.kind[edge]) for edge in (start, end - 1)),
            range_sums(layout.kind == Kind.NUMBER, start, end) > 0,
            range_sums(layout.is_word, start, end) > 0,
        ),
        "outline": mix(layout.outline[start], range_sums(turns, start + 1, end)),
        "shape": mix(range_sums(layout.shape, start, end), 0),
        "text": mix(range_sums(layout.text, start, end), 0),
    }


def _size(layout: Layout, start: Ints, end: Ints) -> Floats:
    return np.log(end - start)


def _fills_lines(layout: Layout, start: Ints, end: Ints) -> Flags:
    return (layout.gap[start] >= Gap.CELL) & (layout.gap_after[end - 1] >= Gap.CELL)
