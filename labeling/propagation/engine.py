"""Learns from the documents that people labelled, and says what it finds in others."""

from collections.abc import Mapping, Sequence

import numpy as np

from labeling.propagation.arrays import Flags, changes, sigmoid
from labeling.propagation.choice import choose, overruled
from labeling.propagation.documents import Case, Findings, Guess, Lead, Origin
from labeling.propagation.doubt import Passages
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.model import Model
from labeling.propagation.vocabulary import Vocabulary
from labeling.ranges import Ranges


class Propagator:
    def __init__(self, sources: Sequence[Case], vocabulary: Vocabulary, is_passage: Mapping[int, bool]) -> None:
        """Ties go to the earlier source, so give them in an order that does not depend on the project's history."""
        self._vocabulary = vocabulary
        layout = Layout(sources, vocabulary)
        by_first_use = dict.fromkeys([*(mark.type_id for case in sources for mark in case.labels), *is_passage])
        layers = [[type_id for type_id in by_first_use if is_passage[type_id] == layer] for layer in (False, True)]
        self.models = [Model(layout, type_ids) for type_ids in layers if type_ids and layout.size]

    def find(self, cases: Sequence[Case]) -> list[Findings]:
        """A document's findings do not depend on which others are in the batch."""
        findings = [Findings() for _ in cases]
        layout = Layout(cases, self._vocabulary)
        for model in self.models if layout.size else ():
            _find_layer(model, layout, findings)
        return findings


def _find_layer(model: Model, layout: Layout, findings: list[Findings]) -> None:
    type_ids = model.lessons.type_ids
    assessment, people = model.assess(layout), Lessons(layout, type_ids)
    spans = assessment.spans
    chance = np.where(overruled(spans, people), 0, sigmoid(assessment.score))
    chosen = choose(spans, chance)
    start = spans.start[chosen]
    columns = (layout.document[start], spans.type[chosen], layout.token[start], spans.end[chosen] - start)
    rows = zip(*(column.tolist() for column in (*columns, chance[chosen], assessment.precedent[chosen], spans.evidence['frame_met'][chosen] == 0)), strict=True)
    for document, kind, first, length, sureness, precedent, odd in rows:
        origin = model.origins[precedent] if precedent >= 0 else None
        findings[document].guesses.append(Guess(type_ids[kind], first, first + length, round(min(sureness, 0.999), 3), odd, origin))

    passages = Passages(assessment, chance, chosen)
    # A rejection says that the range is not of one type, and nothing of the others.
    known = passages.known_tokens() & ~(people.checked & ~people.settled).any(axis=1, keepdims=True)
    by_group = [_ranges(layout, column) for column in known.T]
    for document, found in enumerate(findings):
        found.known |= {type_id: by_group[group][document] for type_id, group in zip(type_ids, model.lessons.group.tolist(), strict=True)}

    leads, scores, wordings = passages.leads(people.settled.all(axis=1))
    start = passages.start[leads]
    columns = (layout.document[start], layout.token[start], passages.end[leads] - start, passages.likeliest_type[leads])
    for document, first, length, kind, score, wording in zip(*(c.tolist() for c in (*columns, scores, wordings)), strict=True):
        type_id = type_ids[kind] if kind >= 0 else None
        findings[document].leads.append(Lead(first, first + length, round(score, 2), type_id, wording))


def _ranges(layout: Layout, marks: Flags) -> list[Ranges]:
    """The marked tokens of each document."""
    first = np.flatnonzero(changes(marks, layout.document, layout.token - np.arange(layout.size)))
    length = np.diff(first, append=layout.size)
    first, length = first[marks[first]], length[marks[first]]
    found: list[Ranges] = [[] for _ in layout.cases]
    for document, start, size in zip(layout.document[first].tolist(), layout.token[first].tolist(), length.tolist(), strict=True):
        found[document].append((start, start + size))
    return found
