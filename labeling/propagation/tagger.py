"""Proposes spans, with what the sources' counts say of the start, the end and the inside of each."""

from collections.abc import Sequence

import numpy as np

from labeling.propagation import views
from labeling.propagation.arrays import (
    Flags,
    Floats,
    Ints,
    KeyIndex,
    changes,
    last_marked,
    next_marked,
    range_sums,
    ranks,
    spread,
)
from labeling.propagation.context import Context
from labeling.propagation.kinship import Kin
from labeling.propagation.layout import Gap
from labeling.propagation.lessons import Lessons
from labeling.propagation.looks import Looks
from labeling.propagation.questions import Edges, Question
from labeling.propagation.spans import Evidence, Spans, weigh
from labeling.propagation.views import View
from labeling.propagation.weights import START

LEAST_START_RATE = 0.004
LEAST_START_SCORE = -8
TRIES_PER_TOKEN = 10
ENDS_PER_START = 3
# Each view, and the groups of sources within which it is counted again.
START_VIEWS: dict[View, Sequence[str]] = {
    views.opening: (),
    views.word: (),
    views.before: ("source",),
    views.lead_in: (),
    views.row: ("source",),
    views.column: (),
    views.above: (),
    views.place: ("family",),
}
END_VIEWS: dict[View, Sequence[str]] = {views.closing: (), views.word: (), views.after: ("family",), views.lead_out: ()}
INSIDE_VIEWS: dict[View, Sequence[str]] = {views.pairs: ()}
# A token is tried as a start if labels have started under any of these views, at these levels.
SIGNS_OF_A_START = (
    (views.opening, 0),
    (views.word, 2),
    (views.before, 0),
    (views.lead_in, 1),
    (views.row, 0),
    (views.above, 0),
)


class Tagger:
    def __init__(self, sources: Context, lessons: Lessons, kin: Kin) -> None:
        self._starts = Question("start", sources, lessons, kin, lessons.starting, START_VIEWS)
        self._ends = Question("end", sources, lessons, kin, lessons.ending, END_VIEWS)
        self._insides = Question("inside", sources, lessons, kin, lessons.inside, INSIDE_VIEWS)
        self._edge_after = Edges(views.edge_after, sources, lessons, lessons.ending)
        self._edge_before = Edges(views.edge_before, sources, lessons, lessons.starting)
        self._looks = Looks(sources, lessons)
        self._labelled_words = KeyIndex(np.unique(sources.layout.word[lessons.inside >= 0]))
        self._longest = np.zeros(lessons.type_count, np.int64)
        np.maximum.at(self._longest, lessons.type, 2 * (lessons.end - lessons.start) + 6)

    def starts(self, context: Context, kin: Kin, fixed: Flags) -> Spans:
        """`fixed` marks the wording that the sources have in the same context, and never in a label."""
        tokens = np.flatnonzero(~fixed)
        likely = np.zeros((len(tokens), len(self._longest)), bool)
        for view, level in SIGNS_OF_A_START:
            hits, trials = self._starts.tally(view, level).table(view(context, tokens)[level])
            likely |= hits > LEAST_START_RATE * trials
        rows, types = np.nonzero(likely)
        start = tokens[rows]
        evidence = self._starts.ask(context, kin, start, types)
        evidence["edge_before"] = np.log(self._edge_before.chance(context, start, types))
        return Spans(start, start + 1, types, evidence)

    def spans(self, context: Context, kin: Kin, fixed: Flags, starts: Spans) -> Spans:
        """The likelier starts, each with its few likeliest ends."""
        layout = context.layout
        score, document = weigh(starts.evidence, START), layout.document[starts.start]
        # A type of long passages would otherwise try hundreds of ends from every start.
        effort = ranks(document * len(self._longest) + starts.type, score) * self._longest[starts.type]
        starts = starts.take(
            (score > LEAST_START_SCORE) & (effort < TRIES_PER_TOKEN * np.bincount(layout.document)[document])
        )
        # A label may hold one word that looks fixed, such as a company's legal form before a heading.
        barred = fixed & (np.roll(fixed, 1) | ~self._labelled_words.holds(layout.word)) | layout.opens
        limit = np.append(next_marked(barred)[1:], layout.size)[starts.start]
        owner, last = spread(starts.start, np.minimum(limit, starts.start + self._longest[starts.type]))
        inner, promise = self._look_inside(context, kin, fixed, owner, last, starts.type[owner])
        # However long the value, it may run to the end of its line, or up to the wording that follows.
        to_line_end = (layout.gap_after[last] >= Gap.CELL) & (inner["breaks"] == 0)
        kept = np.flatnonzero((ranks(owner, promise) < ENDS_PER_START) | to_line_end | (last + 1 == limit[owner]))
        begun = starts.take(owner[kept])
        spans = Spans(begun.start, last[kept] + 1, begun.type, begun.evidence)
        spans = spans.adding(
            {name: values[kept] for name, values in inner.items()}
            | self._ends.ask(context, kin, spans.end - 1, spans.type)
            | self._looks.ask(context, spans)
        )
        # A line of its own marks a value's bounds better than any odd word within it.
        passes = spans.evidence["passes_end"] + spans.evidence["passes_start"]
        return spans.adding({"passes_within_line": spans.evidence["one_whole_line"] * passes})

    def _look_inside(
        self, context: Context, kin: Kin, fixed: Flags, owner: Ints, last: Ints, types: Ints
    ) -> tuple[Evidence, Floats]:
        """For each start's spans, from the shortest on: the evidence within, and how promising the end is."""
        layout, count = context.layout, len(self._longest)
        pairs, pair = np.unique(last * count + types, return_inverse=True)
        tokens, types = np.divmod(pairs, count)
        first, beyond = last_marked(changes(owner)), np.arange(1, len(pair) + 1)

        def total(values: Floats | Flags, skip_first: int = 0, skip_last: int = 0) -> Floats:
            # In whole numbers, so that the sums are the same in any batch.
            steps = np.rint(values * np.float32(1024)).astype(np.int64)[pair]
            return range_sums(steps, first + skip_first, beyond - skip_last).astype(np.float32) / 1024

        stop = self._edge_after.chance(context, tokens, types)
        length = (beyond - first).astype(np.float32)
        evidence = {name: total(odds) / length for name, odds in self._insides.ask(context, kin, tokens, types).items()}
        evidence |= {
            "edge_after": np.log(stop)[pair],
            "passes_end": np.log1p(-total(np.log1p(-stop), skip_last=1)),
            "passes_start": np.log1p(-total(np.log1p(-self._edge_before.chance(context, tokens, types)), skip_first=1)),
            "breaks": total(layout.gap[tokens] >= Gap.CELL, skip_first=1),
            "fixed_words": total(fixed[tokens]),
        }
        following = views.after(context, tokens)[1]
        hits, trials = self._ends.tally(views.after, 1).counts(following, np.arange(len(tokens)), types)
        return evidence, evidence["edge_after"] - 1.5 * evidence["passes_end"] + 3 * (hits / (trials + 1))[pair]
