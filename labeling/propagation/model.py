"""All that the sources teach about one layer of types, and its use on a batch of documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labeling.propagation.agreement import Habits
from labeling.propagation.arrays import Floats, Ints, group_max, mix, numbered, ranks, sigmoid
from labeling.propagation.context import Context, find_wording
from labeling.propagation.coverage import Coverage, Covered
from labeling.propagation.kinship import Kin, Kinship
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.precedents import Precedents
from labeling.propagation.questions import Cues
from labeling.propagation.spans import Evidence, Spans, Weights, value_keys, weigh
from labeling.propagation.tagger import Tagger
from labeling.propagation.votes import Votes
from labeling.propagation.weights import FIRST_LOOK

LEAST_SCORE = -9
LEAST_CHANCE = 0.003
KEPT_PER_TYPE = 3
# Until so many documents have a type, its labels' shape is too weak a guide without their wording.
FEW_DOCUMENTS = 5
PRECEDENT_IN_CLUSTER, PRECEDENT_ELSEWHERE = 0.4, 0.7
SURE_ECHO = 0.8


@dataclass(frozen=True)
class Survey:
    """A batch of documents as the sources see it."""

    context: Context
    kin: Kin
    covered: Covered


@dataclass(frozen=True)
class Shortlist:
    spans: Spans
    precedent: Ints  # a label of the sources, or -1


class Model:
    def __init__(self, sources: Layout, type_ids: Sequence[int]) -> None:
        self.lessons = lessons = Lessons(sources, type_ids)
        self._wording = find_wording(lessons)
        self.sources = context = Context(sources, self._wording)
        self._kinship = Kinship(context, lessons)
        kin = self._kinship.of_sources
        self._coverage = Coverage(context, lessons)
        self.has_labels = len(lessons.start) > 0
        if self.has_labels:
            self.tagger = Tagger(context, lessons, kin)
            self._cues = Cues(context, lessons)
            self._precedents = Precedents(context, lessons, kin)
            self._habits = Habits(lessons, kin)
            self._votes = Votes(context, lessons, kin)

    def survey(self, layout: Layout) -> Survey:
        context = Context(layout, self._wording)
        return Survey(context, self._kinship.find(context), self._coverage.find(context))

    def candidates(self, survey: Survey) -> Spans:
        known = (survey.context, survey.kin, survey.covered.fixed)
        return self.tagger.spans(*known, self.tagger.starts(*known))

    def shortlist(self, survey: Survey, spans: Spans) -> Shortlist:
        """The spans that deserve the costlier evidence, with it."""
        context = survey.context
        score = weigh(spans.evidence, FIRST_LOOK)
        rows = np.flatnonzero(score > LEAST_SCORE)
        chance = spans.bare().take(rows).share_among_rivals(score[rows])
        field = numbered(mix(context.layout.document[spans.start[rows]], spans.type[rows]))
        among_best = (ranks(field, score[rows]) < KEPT_PER_TYPE) & (chance > LEAST_CHANCE / 30)
        spans = spans.take(rows[(chance > LEAST_CHANCE) | among_best])
        likeness, precedent = self._precedents.find(context, survey.kin, spans)
        return Shortlist(spans.adding(likeness | self._cues.ask(context, spans.start, spans.type)), precedent)

    def in_document(self, survey: Survey, spans: Spans, weights: Weights) -> Evidence:
        return self._habits.ask(survey.context.layout, survey.kin, spans, weigh(spans.evidence, weights))

    def chances(self, survey: Survey, spans: Spans, second_look: Weights, in_document: Weights) -> Floats:
        """The weighed evidence, held back where the sources vote against a span or nothing anchors it."""
        layout, alone = survey.context.layout, spans.evidence
        together = self.in_document(survey, spans, second_look)
        chance = self._votes.limit(survey.context, survey.kin, spans, sigmoid(weigh(together, in_document)))
        related = survey.kin.same_cluster[layout.document[spans.start]]
        no_precedent = alone["like_precedent"] < np.where(related, PRECEDENT_IN_CLUSTER, PRECEDENT_ELSEWHERE)
        has_caption = layout.caption[layout.line[spans.start]] >= 0
        strange_row = has_caption & (alone["lacks_row"] > 0.3) & (alone["like_row"] < 0.1)
        adrift = no_precedent & (self._habits.documents[spans.type] < FEW_DOCUMENTS) | strange_row
        value = numbered(value_keys(layout, spans.start, spans.end, spans.type))
        anchored_elsewhere = group_max(value, chance * ~adrift, len(spans))[value] >= SURE_ECHO
        return np.where(adrift & ~anchored_elsewhere, chance / 2, chance)
