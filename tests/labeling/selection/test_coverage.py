import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.selection.coverage import Coverage
from labeling.selection.novelty import new_ranges
from labeling.selection.phrases import Wording, wording_of
from tests.samples import make_filing

CAPITAL = """# Capital
Le capital souscrit de la société est fixé à 12 500,00 euros et il est divisé en 125 parts sociales
qui sont toutes entièrement libérées par les associés au jour de la constitution devant le notaire."""
STAFF = """# Personnel
Au cours de la période écoulée le groupe a occupé en moyenne 14 salariés dont 3 cadres dirigeants
et aucun d'entre eux ne bénéficie d'un régime complémentaire de pension ou de prévoyance."""


def coverage_of(*documents, groupings=()):
    return Coverage([np.array(sorted(set(map(ord, letters))), np.uint32) for letters in documents], groupings)


def test_picks_the_widespread_wording_first_and_then_other_wording():
    coverage = coverage_of("xyz", "xyz", "abc", "abc", "abc")
    assert coverage.pick(2, np.ones(5)) == [2, 0]
    assert coverage.curve == pytest.approx([0, 0.6, 1], abs=1e-4)


def test_one_off_wording_comes_after_shared_wording_and_before_a_repeat():
    assert coverage_of("ab", "ab", "mnopqrstuvwxyz").pick(3, np.ones(3)) == [0, 2, 1]


def test_preference_chooses_between_equals_and_rules_out():
    assert coverage_of("ab", "ab", "ab").pick(3, np.array([0.5, 1, 0])) == [1, 0]


def test_a_cluster_without_a_pick_comes_before_one_that_has_had_one():
    coverage = coverage_of(*"aaaaa", groupings=[[7, 7, 7, 3, 3]])
    assert coverage.pick(2, np.ones(5)) == [0, 3]


def test_no_documents():
    assert coverage_of(groupings=[[]]).pick(3, np.ones(0)) == []


@given(st.lists(st.text("abcdefghij"), min_size=1, max_size=10))
def test_every_pick_is_the_best_by_the_plain_definition(documents):
    sets = [set(letters) for letters in documents]
    holders = {letter: [other for other in sets if letter in other] for letter in set().union(*sets)}
    weights = {letter: sum(len(each) ** -0.5 for each in held) for letter, held in holders.items()}
    weights |= {letter: weights[letter] / 2 for letter, held in holders.items() if len(held) == 1}
    coverage = coverage_of(*documents)
    picks = coverage.pick(99, np.ones(len(sets)))
    assert sorted(picks) == list(range(len(sets)))
    assert coverage.curve[-1] == pytest.approx(1)

    for step, picked in enumerate(picks):
        examples = {letter: sum(letter in sets[row] for row in picks[:step]) for letter in weights}
        worth = {letter: weights[letter] / 4 ** examples[letter] for letter in weights if examples[letter] < 3}
        gains = {row: sum(worth.get(letter, 0) for letter in sets[row]) for row in picks[step:]}
        assert gains[picked] == pytest.approx(max(gains.values()), abs=1e-4)


def test_wording_ignores_values_wrapping_case_and_form_pages():
    other = CAPITAL.replace("12 500,00", "31.000").replace("sociales\n", "sociales ").upper()
    first, second = make_filing(CAPITAL), make_filing("Total du bilan 12", other, kinds=["form", "annex"])
    assert len(wording_of(first).phrases) > 3
    assert wording_of(first).pack() == wording_of(second).pack()
    assert Wording.unpack(wording_of(first).pack()).subtitles.tolist() == wording_of(first).subtitles.tolist()


def test_a_section_that_is_left_out_gives_no_wording():
    filing = make_filing(f"{CAPITAL}\n{STAFF}")
    without, alone = wording_of(filing, 1, {"personnel"}), wording_of(make_filing(CAPITAL))
    assert (list(without.subtitles), list(without.phrases)) == (list(alone.subtitles), list(alone.phrases))
    assert without.stamp != alone.stamp


def test_new_ranges_are_the_sections_that_no_earlier_pick_has():
    earlier, later = make_filing(CAPITAL), make_filing(f"{CAPITAL}\n{STAFF}")
    coverage = Coverage([wording_of(earlier).phrases, wording_of(later).phrases])
    coverage.take(0)
    coverage.take(1)
    assert new_ranges(earlier, lambda phrases: coverage.seen_before(0, phrases)) == [(0, len(earlier.reading))]
    staff = (later.headings[1].start, len(later.reading))
    assert new_ranges(later, lambda phrases: coverage.seen_before(1, phrases)) == [staff]


@pytest.mark.parametrize("text", ["", "-", "Annexe", "Annexe 2022"])
def test_a_filing_with_next_to_no_text(text):
    filing = make_filing(text)
    coverage = Coverage([wording_of(filing).phrases])
    assert coverage.pick(1, np.ones(1)) == [0]
    assert len(new_ranges(filing, lambda phrases: coverage.seen_before(0, phrases))) == bool(text)
