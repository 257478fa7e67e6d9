"""All that the sources teach about one layer of types, and its use on a batch of documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labeling.propagation.agreement import Habits, checked_share, share_among_rivals, weigh_in_document
from labeling.propagation.arrays import Flags, Floats, Ints, mix, numbered, ranks
from labeling.propagation.context import Context, find_wording
from labeling.propagation.coverage import Coverage
from labeling.propagation.documents import Origin
from labeling.propagation.kinship import Kin, Kinship
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.precedents import Precedents
from labeling.propagation.tagger import Evidence, Spans, Tagger
from labeling.propagation.weights import FIRST_LOOK, IN_DOCUMENT, SECOND_LOOK

LEAST_CHANCE = 0.003
LEAST_SCORE = -9
KEPT_PER_TYPE = 3


@dataclass(frozen=True)
class Assessment:
    context: Context
    kin: Kin
    spans: Spans
    score: Floats  # log-odds
    precedent: Ints  # a label of the sources, or -1
    seen: Flags  # by token and group of types
    labelled: Flags


class Model:
    def __init__(self, sources: Layout, type_ids: Sequence[int]) -> None:
        self.lessons = lessons = Lessons(sources, type_ids)
        self._wording = find_wording(lessons)
        self.sources = context = Context(sources, self._wording)
        self._kinship = Kinship(context, 0.5 + 0.5 * checked_share(lessons).max(axis=1))
        self.kin = kin = self._kinship.of_sources
        self._coverage = Coverage(context, lessons)
        self._tagger = Tagger(context, lessons, kin)
        self._precedents = Precedents(context, lessons, kin)
        self._habits = Habits(lessons, kin)
        documents, starts = sources.document[lessons.start].tolist(), sources.token[lessons.start].tolist()
        rows = zip(documents, starts, (lessons.end - lessons.start).tolist(), strict=True)
        self.origins = [Origin(sources.cases[document].id, start, start + length) for document, start, length in rows]

    def survey(self, layout: Layout) -> tuple[Context, Kin, Flags, Flags, Spans]:
        context = Context(layout, self._wording)
        kin = self._kinship.find(context)
        seen, labelled = self._coverage.find(context)
        spans = self._tagger.propose(context, kin, seen.all(axis=1) & context.is_wording & ~labelled)
        return context, kin, seen, labelled, spans

    def look_closer(self, context: Context, kin: Kin, spans: Spans) -> tuple[Evidence, Ints]:
        likeness, precedent = self._precedents.find(context, kin, spans)
        return likeness | self._tagger.cues.ask(context, spans.start, spans.type), precedent

    def assess(self, layout: Layout) -> Assessment:
        context, kin, seen, labelled, spans = self.survey(layout)
        spans = spans.take(shortlist(layout, spans, weigh(spans.evidence, FIRST_LOOK)))
        likeness, precedent = self.look_closer(context, kin, spans)
        score = weigh(spans.evidence | likeness, SECOND_LOOK)
        score = weigh(weigh_in_document(layout, kin, self._habits, spans, score), IN_DOCUMENT)
        return Assessment(context, kin, spans, score, precedent, seen, labelled)


def shortlist(layout: Layout, spans: Spans, score: Floats) -> Ints:
    rows = np.flatnonzero(score > LEAST_SCORE)
    spans, score = Spans(spans.start[rows], spans.end[rows], spans.type[rows], {}), score[rows]
    chance = share_among_rivals(spans, score)
    field = numbered(mix(layout.document[spans.start], spans.type))
    return rows[(chance > LEAST_CHANCE) | (ranks(field, score) < KEPT_PER_TYPE) & (chance > LEAST_CHANCE / 30)]


def weigh(evidence: Evidence, weights: Mapping[str, float]) -> Floats:
    return sum(np.float32(weight) * evidence.get(name, 1) for name, weight in weights.items())
