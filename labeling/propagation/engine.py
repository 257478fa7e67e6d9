"""Learns from the documents that people labelled, and says what it finds in others."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, changes
from labeling.propagation.calibration import calibrate
from labeling.propagation.choice import choose, overruled
from labeling.propagation.conflicts import Conflict, find_conflicts
from labeling.propagation.documents import Case, Findings, Guess, Lead, Origin
from labeling.propagation.doubt import LEADS_PER_DOCUMENT, Passages
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.model import Model, Shortlist, Survey
from labeling.propagation.spans import Spans
from labeling.propagation.vocabulary import Vocabulary
from labeling.ranges import Ranges

SUREST = 0.999


class Propagator:
    def __init__(self, sources: Sequence[Case], vocabulary: Vocabulary, is_passage: Mapping[int, bool]) -> None:
        """Ties go to the earlier source, so give them in an order that does not depend on the project's history."""
        self._vocabulary = vocabulary
        layout = Layout(sources, vocabulary)
        by_first_use = dict.fromkeys([*(mark.type_id for case in sources for mark in case.labels), *is_passage])
        layers = [[type_id for type_id in by_first_use if is_passage.get(type_id) == layer] for layer in (False, True)]
        self._layers = [_Layer(layout, vocabulary, type_ids) for type_ids in layers if type_ids and layout.size]

    def find(self, cases: Sequence[Case]) -> list[Findings]:
        """A document's findings do not depend on which others are in the batch."""
        findings = [Findings() for _ in cases]
        layout = Layout(cases, self._vocabulary)
        for layer in self._layers if layout.size else ():
            layer.find(layout, findings)
        for found in findings:
            best_of_passage = {lead.start: lead for lead in sorted(found.leads, key=lambda lead: lead.score)}
            found.leads = sorted(best_of_passage.values(), key=lambda lead: (-lead.score, lead.start))[
                :LEADS_PER_DOCUMENT
            ]
        return findings

    def conflicts(self, finished: Collection[int]) -> Iterator[Conflict]:
        for layer in self._layers:
            lessons = layer.model.lessons
            yield from find_conflicts(layer.model.context(lessons.layout), lessons, finished)


class _Layer:
    """The entity types, or the passage types."""

    def __init__(self, sources: Layout, vocabulary: Vocabulary, type_ids: list[int]) -> None:
        self._type_ids = type_ids
        self.model = Model(sources, type_ids)
        self._calibration = calibrate(sources.cases if self.model.has_labels else (), vocabulary, type_ids)
        labels = _in_documents(sources, self.model.lessons.start, self.model.lessons.end)
        self._origins = [*(Origin(sources.cases[place].id, start, end) for place, start, end in labels), None]

    def find(self, layout: Layout, findings: list[Findings]) -> None:
        survey, people = self.model.survey(layout), Lessons(layout, self._type_ids)
        found, chance = self._weigh(survey, people)
        spans, chosen = found.spans, choose(found.spans, chance)
        odd = ~spans.evidence.get("frame_met", chance > 0).astype(bool)
        columns = (spans.type, np.minimum(chance, SUREST).round(3), odd, found.precedent)
        for place, start, end, kind, confidence, is_odd, precedent in _in_documents(
            layout, spans.start[chosen], spans.end[chosen], *(column[chosen] for column in columns)
        ):
            guess = Guess(self._type_ids[kind], start, end, confidence, is_odd, self._origins[precedent])
            findings[place].guesses.append(guess)

        passages = Passages(survey, spans, chance, chosen)
        # A rejection says that a range is not of one type, and nothing of the others.
        known = passages.known_tokens() & ~(people.checked & ~people.settled).any(axis=1, keepdims=True)
        known &= self.model.lessons.ever_read
        by_group = [_ranges(layout, column) for column in known.T]
        for type_id, group in zip(self._type_ids, self.model.lessons.group.tolist(), strict=True):
            for place, tokens in enumerate(by_group[group]):
                if tokens:
                    findings[place].known[type_id] = tokens
        for place, start, end, score, kind, wording in _in_documents(
            layout, *passages.leads(np.logical_and.reduce(people.settled, axis=1))
        ):
            findings[place].leads.append(Lead(start, end, score, self._type_ids[kind] if kind >= 0 else None, wording))

    def _weigh(self, survey: Survey, people: Lessons) -> tuple[Shortlist, Floats]:
        if not self.model.has_labels:
            none = np.zeros(0, np.int64)
            return Shortlist(Spans(none, none, none), none), np.zeros(0)
        found = self.model.shortlist(survey, self.model.candidates(survey))
        chance = self.model.chances(survey, found, self._calibration).astype(float)
        return found, chance * ~overruled(found.spans, people)


def _in_documents(layout: Layout, start: Ints, end: Ints, *others: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """For each range of the batch: its document's place, its start and end there, and its other values."""
    first = layout.token[start]
    return zip(
        *(column.tolist() for column in (layout.document[start], first, first + end - start, *others)), strict=True
    )


def _ranges(layout: Layout, marks: Flags) -> list[Ranges]:
    """The marked tokens of each document."""
    first = np.flatnonzero(changes(marks, layout.document, layout.token - np.arange(layout.size)))
    beyond = np.append(first[1:], layout.size)
    found: list[Ranges] = [[] for _ in layout.cases]
    for place, start, end in _in_documents(layout, first[marks[first]], beyond[marks[first]]):
        found[place].append((start, end))
    return found
