import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labeling import ranges
from labeling.knowledge import MachinesWork, PeoplesWork, Span, combine, dump_known, load_known

some_ranges = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)
NAME, DATE, RISK = 1, 2, 3
TYPES = {NAME: False, DATE: False, RISK: True}


def tokens(found):
    return {token for start, end in found for token in range(start, end)}


def proposal(type_id, start, end, **fields):
    return Span(type_id, start, end, "propagated", **fields)


def everything_accounted_for(*proposals):
    return MachinesWork(proposals, {type_id: [(0, 20)] for type_id in TYPES})


@given(some_ranges, some_ranges)
def test_ranges_behave_as_sets(a, b):
    for found, expected in [
        (ranges.union(a, b), tokens(a) | tokens(b)),
        (ranges.subtract(a, b), tokens(a) - tokens(b)),
        (ranges.intersect(a, b), tokens(a) & tokens(b)),
    ]:
        assert found == ranges.from_mask(np.isin(np.arange(31), list(expected)))
        assert ranges.size(found) == len(expected)


@given(st.dictionaries(st.integers(1, 4), some_ranges.map(ranges.union).filter(bool)))
def test_known_ranges_survive_storage(known):
    assert load_known(dump_known(known)) == known


def test_people_overrule_the_machine():
    people = PeoplesWork([Span(NAME, 0, 2)], {(DATE, 5, 6)}, {DATE: [(8, 12)]})
    kept = [proposal(RISK, 0, 4), proposal(NAME, 10, 11)]
    overruled = [proposal(DATE, 1, 3), proposal(DATE, 5, 6), proposal(DATE, 8, 9)]
    knowledge = combine(people, everything_accounted_for(*kept, *overruled), TYPES)
    assert set(knowledge.labels) == {*people.labels, *kept}
    # Checked text is settled; what else the overruled proposals claimed is open again.
    assert knowledge.unknown([DATE], 20) == [(2, 3), (5, 6)]


def test_a_suggestion_or_a_filtered_label_is_unknown_and_never_outside():
    machine = everything_accounted_for(proposal(NAME, 2, 4, suggestion=True), proposal(DATE, 7, 8, confidence=0.8))
    knowledge = combine(PeoplesWork(), machine, TYPES, least_confidence=0.9)
    assert knowledge.labels == [] and len(knowledge.suggestions) == 2
    assert knowledge.unknown([NAME, DATE], 20) == [(2, 4), (7, 8)]
    assert knowledge.unknown([RISK], 20) == []


def test_a_type_that_nobody_checked_for_is_unknown():
    knowledge = combine(PeoplesWork([Span(NAME, 0, 2)], checked={NAME: [(0, 20)]}), MachinesWork(), TYPES)
    assert knowledge.unknown([NAME], 20) == []
    assert knowledge.unknown([NAME, DATE], 20) == [(2, 20)]
    assert knowledge.unknown([RISK], 20) == knowledge.unknown([], 20) == [(0, 20)]
