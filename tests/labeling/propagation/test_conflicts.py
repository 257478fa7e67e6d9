from dataclasses import replace

from labeling.propagation.engine import Propagator
from labeling.propagation.vocabulary import Vocabulary
from tests.labeling.propagation.marked_up import IS_PASSAGE, OTHER, TYPES, annex, labelled


def conflicts(*cases, finished=None):
    propagator = Propagator(cases, Vocabulary(case.filing for case in cases), IS_PASSAGE)
    return [
        [
            (side.entity_type_id is not None and TYPES[side.entity_type_id], side.text)
            for side in (conflict.labelled, conflict.other)
        ]
        for conflict in propagator.conflicts(finished or {case.id for case in cases})
    ]


FIRST = labelled(annex(), 1)


def test_documents_that_agree_have_no_conflict():
    assert conflicts(FIRST, labelled(annex(**OTHER), 2), labelled(annex(order="capital board"), 3)) == []


def test_another_type_on_the_slot_is_a_conflict_even_across_clusters():
    second = labelled(annex(**OTHER).replace("[CAPITAL", "[RESULT"), 2, cluster=2)
    assert conflicts(FIRST, second) == [[("CAPITAL", "EUR 12,500.00"), ("RESULT", "EUR 31,000.00")]]


def test_another_boundary_is_a_conflict():
    second = labelled(annex(**OTHER).replace("[CAPITAL EUR", "EUR [CAPITAL"), 2)
    ((one, other),) = conflicts(FIRST, second)
    assert (one[1], other[1]) == ("EUR 12,500.00", "31,000.00")


def test_unchecked_text_and_unfinished_documents_contradict_nothing():
    second = labelled(annex(**OTHER).replace("[DATE 17 June 2004]", "17 June 2004"), 2)
    assert conflicts(FIRST, second) == [[("DATE", "4 April 1983"), (False, "17 June 2004")]]
    assert conflicts(FIRST, replace(second, checked={})) == []
    assert conflicts(FIRST, second, finished={1}) == []
