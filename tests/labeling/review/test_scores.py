import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ingest.reading import Page, Reading, Token
from labeling.review.crops import ASPECT, crop_around, quote_around
from labeling.review.scores import checked_in, differences, estimate
from labeling.templatetags.shares import percent
from tests.samples import find, make_filing


@pytest.mark.parametrize("hits", [0, 37, 50])
def test_one_document_gives_wilsons_interval(hits):
    found, expected = estimate([(hits, 50)]), binomtest(hits, 50).proportion_ci(method="wilson")
    assert (found.value, found.low, found.high) == pytest.approx((hits / 50, *expected))


def test_no_trials_give_no_estimate():
    assert estimate([(0, 0)]) is None


def test_errors_gathered_in_one_document_widen_the_interval():
    spread, gathered = estimate([(9, 10)] * 10), estimate([(10, 10)] * 9 + [(0, 10)])
    assert spread.value == gathered.value
    assert gathered.high - gathered.low > 2 * (spread.high - spread.low)


def test_the_interval_holds_the_truth_about_19_times_in_20_when_documents_differ():
    chance, held = random.Random(1), 0
    for _ in range(400):
        rates = [chance.betavariate(9, 1) for _ in range(20)]
        found = estimate([(sum(chance.random() < rate for _ in range(25)), 25) for rate in rates])
        held += found.low <= 0.9 <= found.high
    assert 0.91 <= held / 400 <= 0.99


def test_only_text_that_all_checked_for_the_type_counts():
    assert checked_in([(1, 0, 2), (1, 4, 6), (2, 0, 2)], {1: [(0, 9)], 2: [(0, 9)]}, {1: [(0, 5)]}) == {(1, 0, 2)}


def test_overlapping_labels_are_one_difference_in_each_layer():
    first, second = [(1, 0, 2), (1, 3, 5), (1, 8, 9)], [(1, 1, 4), (1, 8, 9), (2, 0, 9)]
    found = differences(first, second, {1: False, 2: True})
    assert [(each.start, each.end, each.first, each.second) for each in found] == [
        (0, 5, [(1, 0, 2), (1, 3, 5)], [(1, 1, 4)]),
        (0, 9, [], [(2, 0, 9)]),
    ]


READING = make_filing(
    "^ Ferzen S.A.\n" + "un deux trois quatre cinq six sept huit neuf dix\n" * 30, "Suite et fin"
).reading


@given(st.integers(0, READING.body_end - 1), st.integers(1, 400))
def test_a_crop_lies_on_the_page_undistorted_and_shows_the_values_start(start, length):
    crop = crop_around(READING, start, min(start + length, READING.body_end))
    x0, top, x1, bottom = crop.box
    assert 0 <= x0 < x1 <= 1 and 0 <= top < bottom <= 1
    assert (x1 - x0) * 595 / ((bottom - top) * 842) == pytest.approx(ASPECT, rel=0.01)
    assert start in READING.tokens_in(crop.page, crop.box)
    assert x0 + crop.marks[0][0] / 100 * (x1 - x0) == pytest.approx(READING.box[start, 0], abs=1e-3)


def test_a_quote_keeps_the_body_and_the_running_header_apart():
    assert quote_around(READING, *find(READING, "fin")).after == ""
    quote = quote_around(READING, *find(READING, "Ferzen"))
    assert (quote.before, quote.text, quote.after) == ("", "Ferzen", " S.A.")


def test_a_table_value_is_quoted_with_its_rows_caption():
    cells = enumerate(["Réserves", "4", "80,75", "20,60"])
    tokens = [Token(text, 1, (0.2 * cell, 0.3, 0.2 * cell + 0.1, 0.31), cell) for cell, text in cells]
    reading = Reading.from_tokens([Page(1, 595, 842)], tokens)
    assert [quote_around(reading, cell, cell + 1).before for cell in (1, 3)] == ["Réserves ", "Réserves … "]


def test_only_a_whole_is_shown_as_100_percent():
    assert [percent(0.9999), percent(0.996, 0), percent(1), percent(None)] == ["99.9%", "99%", "100.0%", "–"]
