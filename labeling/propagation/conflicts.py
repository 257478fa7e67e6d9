"""Finds the slots on which finished documents disagree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from labeling.propagation.arrays import mix, pick
from labeling.propagation.context import Context
from labeling.propagation.documents import Origin
from labeling.propagation.lessons import Lessons

UNITS_BEFORE = 6
UNITS_AFTER = 2


class Side(NamedTuple):
    place: Origin
    type_id: int | None
    votes: int


class Conflict(NamedTuple):
    slot: int
    labelled: Side
    other: Side


class _Verdict(NamedTuple):
    """What a document says of a value: its type or -1, and whether the label takes in all of it."""

    type: int
    whole: bool


def find_conflicts(context: Context, lessons: Lessons, finished: Collection[int]) -> Iterator[Conflict]:
    """One for each document that departs from the majority. A slot is a value with the same wording around it."""
    layout = context.layout
    first, last = context.unit_start, context.unit_end - 1
    line, document = layout.line[first], layout.document[first]
    # With little wording before it, as in a header, a value fills the same slot only within its template.
    units = np.arange(len(first))
    bare = context.stretch[np.maximum(units - UNITS_BEFORE, 0)] != context.stretch
    cluster = np.array([-1 - n if case.cluster is None else case.cluster for n, case in enumerate(layout.cases)])
    slots = mix(
        context.window(units, UNITS_BEFORE, UNITS_AFTER),
        pick(layout.line_key, layout.caption[line]),
        layout.column[line] * (layout.line_start[line] == first),
    )
    keys = mix(slots, cluster[document] * (bare | (units < UNITS_BEFORE)))
    labels = np.searchsorted(lessons.start, last, side="right") - 1
    labels[pick(np.append(lessons.end, 0), labels) <= first] = -1
    is_finished = np.array([case.id in finished for case in layout.cases])[document]
    members = defaultdict(list)
    for unit in np.flatnonzero(np.isin(keys, keys[is_finished & (labels >= 0)]) & is_finished).tolist():
        members[keys[unit]].append(unit)

    def place(unit: int, like: int) -> Origin:
        """The unit's label or, without one, the units that answer to the label on `like`."""
        label = labels[unit] if labels[unit] >= 0 else labels[like]
        start, end = lessons.start[label], lessons.end[label]
        if labels[unit] < 0:
            near = np.clip(context.unit[[start, end - 1]] + unit - like, 0, len(first) - 1)
            near = np.where(context.stretch[near] == context.stretch[unit], near, unit)
            start, end = first[near[0]], last[near[1]] + 1
        token = int(layout.token[start])
        return Origin(layout.cases[document[unit]].id, token, token + int(end - start))

    told: set[tuple[int, int]] = set()
    for slot_units in members.values():
        types = {int(lessons.type[labels[unit]]) for unit in slot_units if labels[unit] >= 0}
        groups = lessons.group[list(types)]
        verdicts: dict[int, dict[_Verdict, int]] = defaultdict(dict)
        for unit in slot_units:
            if (label := labels[unit]) >= 0:
                whole = lessons.start[label] <= first[unit] and lessons.end[label] > last[unit]
                verdicts[document[unit]].setdefault(_Verdict(int(lessons.type[label]), bool(whole)), unit)
            elif lessons.settled[first[unit] : last[unit] + 1][:, groups].all():
                verdicts[document[unit]].setdefault(_Verdict(-1, True), unit)
        # Wording that one document labels in one place and not in another does not tell slots apart.
        if any(len(said) > 1 for said in verdicts.values()):
            continue
        said = [item for of_document in verdicts.values() for item in of_document.items()]
        votes = Counter(verdict for verdict, _ in said)
        usual, model = max(said, key=lambda item: (votes[item[0]], item[0].type >= 0))
        for verdict, unit in said:
            pair = sorted([(usual, model), (verdict, unit)], key=lambda item: item[0].type < 0)
            (kind, labelled), (other_kind, other) = pair
            mark = (int(labels[labelled]), int(document[other]))
            if verdict != usual and mark not in told:
                told.add(mark)
                other_type = lessons.type_ids[other_kind.type] if other_kind.type >= 0 else None
                yield Conflict(
                    int(slots[unit]),
                    Side(place(labelled, labelled), lessons.type_ids[kind.type], votes[kind]),
                    Side(place(other, labelled), other_type, votes[other_kind]),
                )
