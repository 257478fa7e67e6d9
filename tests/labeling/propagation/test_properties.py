from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling import ranges
from labeling.propagation.arrays import KeyIndex, mix, ranks
from labeling.propagation.documents import Mark
from labeling.propagation.engine import Propagator
from labeling.propagation.vocabulary import Vocabulary
from tests.labeling.propagation.marked_up import IS_PASSAGE, labelled

WORDS = "capital is of the Board Ferzen S.A. , . ( ) - 12 2020 2021 1,500.00 May 𝔘 é | |"
PIECES = [*WORDS.split(), "\n", "\n^ x", "\n# 1. x", "---"]
texts = st.lists(st.sampled_from(PIECES), max_size=50).map(lambda pieces: " ".join(pieces))


@st.composite
def documents(draw):
    """Any text, with labels, rejections and checked ranges anywhere."""
    case = labelled(draw(texts))
    reading = case.filing.reading
    place = st.integers(0, max(len(reading) - 1, 0))
    drawn = draw(st.lists(st.tuples(st.sampled_from([0, 1, 7]), place, st.integers(1, 4)), max_size=6))
    marks = []
    for kind, start, length in drawn:
        taken = [mark[1:] for mark in marks if IS_PASSAGE[mark.type_id] == IS_PASSAGE[kind]]
        if reading.can_label(start, start + length) and not ranges.overlaps(taken, start, start + length):
            marks.append(Mark(kind, start, start + length))
    checked = {
        kind: ranges.union([(0, draw(st.sampled_from([0, len(reading) // 2, len(reading)])))]) for kind in (0, 1, 7)
    }
    return replace(
        case, cluster=draw(st.sampled_from([None, 1, 2])), labels=marks[:4], rejections=marks[4:], checked=checked
    )


projects = st.lists(documents(), min_size=2, max_size=4).map(
    lambda cases: [replace(c, id=n + 1) for n, c in enumerate(cases)]
)


def learn(cases, flags=IS_PASSAGE):
    return Propagator(cases[:-1], Vocabulary(case.filing for case in cases), flags)


@settings(max_examples=30)
@given(projects)
def test_guesses_are_valid_labels_that_respect_people(cases):
    targets = [*cases, replace(cases[0], id=9, labels=(), checked={})]
    for case, findings in zip(targets, learn(cases).find(targets), strict=True):
        for layer in (False, True):
            guesses = sorted(
                (guess for guess in findings.guesses if IS_PASSAGE[guess.type_id] == layer), key=lambda g: g.start
            )
            assert all(one.end <= other.start for one, other in pairwise(guesses))
            people = [mark[1:] for mark in case.labels if IS_PASSAGE[mark.type_id] == layer]
            for guess in guesses:
                assert case.filing.reading.can_label(guess.start, guess.end)
                assert 0 < guess.confidence < 1
                assert guess[:3] not in case.rejections
                assert not ranges.overlaps([*people, *case.checked.get(guess.type_id, ())], guess.start, guess.end)
                if guess.origin:
                    assert (guess.type_id, *guess.origin[1:]) in cases[guess.origin.document_id - 1].labels
        for known in findings.known.values():
            assert known == ranges.intersect(known, [(0, len(case.filing.reading))])


@settings(max_examples=15)
@given(projects)
def test_findings_do_not_depend_on_the_batch(cases):
    targets = [replace(case, labels=(), checked={}) for case in cases]
    propagator = learn(cases)
    assert propagator.find(targets[::-1])[::-1] == [propagator.find([case])[0] for case in targets]


@settings(max_examples=15)
@given(projects)
def test_findings_do_not_depend_on_ids(cases):
    def renumbered(case):
        return replace(
            case,
            id=50 - case.id,
            cluster=case.cluster and 9 - case.cluster,
            labels=[mark._replace(type_id=20 - mark.type_id) for mark in case.labels],
            rejections=[mark._replace(type_id=20 - mark.type_id) for mark in case.rejections],
            checked={20 - kind: tokens for kind, tokens in case.checked.items()},
        )

    target = replace(cases[0], id=9, labels=(), checked={})
    (one,) = learn(cases).find([target])
    flags = {20 - kind: flag for kind, flag in reversed(IS_PASSAGE.items())}
    (other,) = learn(list(map(renumbered, cases)), flags).find([renumbered(target)])
    assert [guess[:4] for guess in one.guesses] == [(20 - guess.type_id, *guess[1:4]) for guess in other.guesses]
    assert one.known == {20 - kind: tokens for kind, tokens in other.known.items()}


@given(st.sets(st.integers(0, 300)), st.lists(st.integers(0, 300)))
def test_the_key_index_finds_exactly_its_keys(held, asked):
    keys, wanted = np.sort(mix(np.array(sorted(held), np.int64), 0)), mix(np.array(asked, np.int64), 0)
    rows = {key: row for row, key in enumerate(keys.tolist())}
    assert KeyIndex(keys).find(wanted).tolist() == [rows.get(key, len(keys)) for key in wanted.tolist()]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5))))
def test_ranks_count_the_better_and_the_earlier_equal_scores_of_a_group(rows):
    groups, scores = np.array(rows, np.int64).reshape(-1, 2).T
    expected = [
        sum(group == g and (s > score or (s == score and m < n)) for m, (g, s) in enumerate(rows))
        for n, (group, score) in enumerate(rows)
    ]
    assert ranks(groups, scores.astype(float)).tolist() == expected
