"""All that the sources teach about one layer of types, and its use on a batch of documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labeling.propagation.agreement import Habits
from labeling.propagation.arrays import Flags, Floats, Ints, group_max, mix, numbered, pick, ranks, sigmoid
from labeling.propagation.context import Context, find_wording
from labeling.propagation.coverage import Coverage, Covered
from labeling.propagation.kinship import Kin, Kinship
from labeling.propagation.layout import Gap, Layout, Period
from labeling.propagation.lessons import Lessons
from labeling.propagation.precedents import Precedents
from labeling.propagation.questions import Cues
from labeling.propagation.spans import Calibration, Evidence, Spans, Weights, value_keys, weigh
from labeling.propagation.tagger import Tagger
from labeling.propagation.vocabulary import Kind
from labeling.propagation.votes import Votes
from labeling.propagation.weights import FIRST_LOOK

LEAST_SCORE = -9
LEAST_CHANCE = 0.003
KEPT_PER_TYPE = 3
# Until so many documents have a type, its labels' shape is too weak a guide without their wording.
FEW_DOCUMENTS = 5
PRECEDENT_IN_CLUSTER, PRECEDENT_ELSEWHERE = 0.4, 0.7
SAME_SLOT = 0.75
SURE_ECHO = 0.8
# What is left of the chance of a span that nothing anchors: at most a suggestion.
ADRIFT = 0.5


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
        context = self.context(sources)
        self._kinship = Kinship(context, lessons)
        kin = self._kinship.of_sources
        self._coverage = Coverage(context, lessons)
        self.has_labels = len(lessons.start) > 0
        if self.has_labels:
            self.tagger = Tagger(context, lessons, kin)
            self._cues = Cues(context, lessons)
            self._precedents = Precedents(context, lessons, kin)
            self._habits = Habits(lessons, kin)
            periods = np.zeros((lessons.type_count, len(Period)), bool)
            periods[lessons.type, sources.period[sources.line[lessons.start]]] = True
            # By type and period: whether people label only the other years' columns.
            self._other_period = ~periods & periods[:, [Period.NONE, Period.EARLIER, Period.LATEST]]
            self._votes = Votes(context, lessons, kin)

    def context(self, layout: Layout) -> Context:
        return Context(layout, self._wording)

    def survey(self, layout: Layout) -> Survey:
        context = self.context(layout)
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
        cues = self._cues.ask(context, spans.start, spans.type)
        return Shortlist(spans.adding(likeness | cues | self._loose_end(survey, spans)), precedent)

    def _loose_end(self, survey: Survey, spans: Spans) -> Evidence:
        """Whether words run on after a span as in no source: the value may be longer than the few seen so far."""
        layout = survey.context.layout
        new = np.append((layout.kind != Kind.MARK) & ~survey.covered.seen.any(axis=1), False)
        runs_on = new[spans.end] & (layout.gap_after[spans.end - 1] < Gap.CELL)
        return {"loose_end": runs_on / np.sqrt(self._habits.documents[spans.type])}

    def in_document(self, survey: Survey, spans: Spans, weights: Weights) -> Evidence:
        return self._habits.ask(survey.context.layout, survey.kin, spans, weigh(spans.evidence, weights))

    def chances(self, survey: Survey, found: Shortlist, calibration: Calibration) -> Floats:
        """The weighed evidence, held back where the sources vote against a span or nothing anchors it."""
        spans = found.spans
        score = weigh(self.in_document(survey, spans, calibration.second_look), calibration.in_document)
        chance = calibration.reliability * sigmoid(score)
        chance = self._votes.limit(survey.context, survey.kin, spans, chance)
        chance[_cut_short(spans) & (self._habits.documents[spans.type] < FEW_DOCUMENTS)] *= ADRIFT
        trust = self._trust(survey, found)
        value = numbered(value_keys(survey.context.layout, spans.start, spans.end, spans.type))
        anchored_elsewhere = group_max(value, chance * trust, len(spans))[value] >= SURE_ECHO
        return chance * np.where(anchored_elsewhere, np.minimum(trust + ADRIFT, 1), trust)

    def _trust(self, survey: Survey, found: Shortlist) -> Floats:
        layout, spans, evidence = survey.context.layout, found.spans, found.spans.evidence
        related = survey.kin.same_cluster[layout.document[spans.start]]
        no_precedent = evidence["like_precedent"] < np.where(related, PRECEDENT_IN_CLUSTER, PRECEDENT_ELSEWHERE)
        has_caption = layout.caption[layout.line[spans.start]] >= 0
        strange_row = has_caption & (evidence["lacks_row"] > 0.3) & (evidence["like_row"] < 0.1)
        adrift = no_precedent & (self._habits.documents[spans.type] < FEW_DOCUMENTS) | strange_row
        adrift |= self._other_period[spans.type, layout.period[layout.line[spans.start]]]
        # A label in an unfinished document teaches its own slot, and no more.
        loose = np.maximum.reduce([evidence[f"like_{side}"] for side in ("before", "after", "row")]) < SAME_SLOT
        adrift |= loose & ~pick(self._precedents.well_founded, found.precedent, True)
        founded = np.isin(spans.type, self.lessons.type[self.lessons.in_checked_text])
        return np.where(loose & ~founded, 0, np.where(adrift, ADRIFT, 1))


def _cut_short(spans: Spans) -> Flags:
    """Whether a span has a loose end, while a longer one with its start and type has none."""
    one, other = spans.overlapping()
    loose = spans.evidence["loose_end"] > 0
    longer = (spans.start[one] == spans.start[other]) & (spans.end[one] < spans.end[other])
    return loose & np.isin(np.arange(len(spans)), one[longer & (spans.type[one] == spans.type[other]) & ~loose[other]])
