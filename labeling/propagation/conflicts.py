"""Finds the slots on which finished documents disagree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from labeling.propagation.arrays import Ints, mix, spread
from labeling.propagation.context import Context
from labeling.propagation.lessons import Lessons

UNITS_BEFORE = 6
UNITS_AFTER = 2


class Side(NamedTuple):
    document_id: int
    start: int
    end: int
    text: str
    entity_type_id: int | None
    votes: int


class Conflict(NamedTuple):
    slot: int
    labelled: Side
    other: Side


class _Verdict(NamedTuple):
    """What a document says of a unit: its type or -1, and whether the label takes in all of it."""

    type: int
    whole: bool


def find_conflicts(context: Context, lessons: Lessons, finished: Collection[int]) -> Iterator[Conflict]:
    """One for each document that departs from the majority. A slot is a value with the same wording around it."""
    slots = _Slots(context, lessons)
    told = set()
    for units in slots.shared_by(finished):
        verdicts = slots.verdicts(units)
        votes = Counter(verdicts.values())
        usual = max(verdicts, key=lambda unit: (votes[verdicts[unit]], verdicts[unit].type >= 0), default=0)
        for unit in (unit for unit, verdict in verdicts.items() if verdict != verdicts[usual]):
            pair = (usual, unit) if verdicts[usual].type >= 0 else (unit, usual)
            one, other = (slots.side(member, pair[0], votes[verdicts[member]]) for member in pair)
            if (places := frozenset([one[:3], other[:3]])) not in told:
                told.add(places)
                yield Conflict(int(slots.key[unit]), one, other)


class _Slots:
    def __init__(self, context: Context, lessons: Lessons) -> None:
        self._context, self._lessons = context, lessons
        layout, first = context.layout, context.unit_start
        line, self._document = layout.line[first], layout.document[first]
        self.key = mix(
            context.window(np.arange(len(first)), UNITS_BEFORE, UNITS_AFTER),
            layout.caption_key[line],
            layout.column[line] * (layout.line_start[line] == first),
        )
        label, tokens = spread(lessons.start, lessons.end)
        self._label: Ints = np.full(len(first), -1)
        self._label[context.unit[tokens]] = label

    def shared_by(self, finished: Collection[int]) -> Iterator[list[int]]:
        """The units of each slot that some finished document has labelled."""
        cases, stretch = self._context.layout.cases, self._context.stretch
        # With little wording before it, as in a header, a value fills the same slot only within its template.
        bare = np.append(np.zeros(UNITS_BEFORE), stretch)[: len(stretch)] != stretch
        cluster = np.array([-1 - n if case.cluster is None else case.cluster for n, case in enumerate(cases)])
        keys = mix(self.key, cluster[self._document] * bare)
        counts = np.array([case.id in finished for case in cases])[self._document]
        members = defaultdict(list)
        for unit in np.flatnonzero(np.isin(keys, keys[counts & (self._label >= 0)]) & counts).tolist():
            members[keys[unit]].append(unit)
        return (units for units in members.values() if len(units) > 1)

    def verdicts(self, units: list[int]) -> dict[int, _Verdict]:
        """By unit, one for each document that has checked the slot."""
        context, lessons = self._context, self._lessons
        labels = self._label[units]
        groups = np.unique(lessons.group[lessons.type[labels[labels >= 0]]])
        said: dict[int, dict[_Verdict, int]] = defaultdict(dict)
        for unit, label in zip(units, labels.tolist(), strict=True):
            start, end = context.unit_start[unit], context.unit_end[unit]
            if label >= 0:
                whole = bool(lessons.start[label] <= start and lessons.end[label] >= end)
                said[self._document[unit]].setdefault(_Verdict(int(lessons.type[label]), whole), unit)
            elif lessons.settled[start:end, groups].all():
                said[self._document[unit]].setdefault(_Verdict(-1, True), unit)
        # Wording that one document labels in one place and not in another does not tell slots apart.
        if any(len(of_document) > 1 for of_document in said.values()):
            return {}
        return {unit: verdict for of_document in said.values() for verdict, unit in of_document.items()}

    def side(self, unit: int, labelled: int, votes: int) -> Side:
        """What the unit's document has in the place of the label on the unit `labelled`."""
        context, lessons = self._context, self._lessons
        model = self._label[labelled]
        first, last = context.unit[[lessons.start[model], lessons.end[model] - 1]] + unit - labelled
        units = np.arange(max(first, 0), min(last + 1, len(self._label)))
        units = units[context.stretch[units] == context.stretch[unit]]
        label = self._label[unit] if self._label[unit] >= 0 else self._label[units].max()
        if label >= 0:
            start, end, type_id = lessons.start[label], lessons.end[label], lessons.type_ids[lessons.type[label]]
        else:
            start, end, type_id = context.unit_start[units[0]], context.unit_end[units[-1]], None
        case, token = context.layout.cases[self._document[unit]], int(context.layout.token[start])
        tokens = token, token + int(end - start)
        return Side(case.id, *tokens, case.filing.reading.text(*tokens), type_id, votes)
