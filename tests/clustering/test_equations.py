"""Holds the sparse scoring to the paper's equations, written out plainly."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, rand_score

from clustering.features import KIND_SHIFT, WEIGHTS, Kind, feature_id
from clustering.phases import gather, merge
from clustering.scores import score
from clustering.similarity import Profile, Profiles, mean_size, neighbours, smaller_size

KINDS = (Kind.ENUMERATOR, Kind.HEADING, Kind.HEADING_ORDER, Kind.SENTENCE)
documents = st.sets(st.sampled_from([feature_id(kind, value) for kind in KINDS for value in "abd"]), min_size=1)
groups = st.lists(documents, min_size=1, max_size=13)
thresholds = st.sampled_from([0.3, 0.5, 0.65, 0.8, 1.0])


def sigma(group):
    """Equation 4, a document at a time."""
    confidence = {}
    for n, document in enumerate(group):
        confidence = {f: (confidence.get(f, 0) * n + (f in document)) / (n + 1) for f in {*confidence, *document}}
    return confidence


def weight(feature):
    return WEIGHTS[feature >> KIND_SHIFT]


def chi(one, other, divisor=lambda a, b: (a + b) / 2):
    """Equations 2 and 3."""
    sizes = [sum(weight(f) * share for f, share in side.items()) for side in (one, other)]
    return sum(weight(f) * one[f] * other[f] for f in one if f in other) / divisor(*sizes)


def forgetting(group):
    n = len(group)
    threshold = 0 if n <= 4 else 1 / n if n <= 10 else 2 / n
    return {feature: share for feature, share in sigma(group).items() if share > threshold + 1e-9}


def rows_of(some):
    return Profiles.of([np.array(sorted(document), np.uint32) for document in some])


def labels_of(some_groups):
    return np.repeat(np.arange(len(some_groups)), list(map(len, some_groups)))


def profiles_of(some_groups):
    return rows_of([document for group in some_groups for document in group]).summed(labels_of(some_groups))


def confidences(profiles, row):
    ids, counts, size = Profile.unpack(profiles.profile(row).pack())
    return dict(zip(ids.tolist(), (counts / size).tolist(), strict=True))


@given(st.lists(st.tuples(documents, st.sampled_from([0, 1, 2**31]))))
def test_rows_keep_their_features_and_share_them_only_within_a_scope(scoped):
    rows = Profiles.of([np.array(sorted(ids), np.uint32) for ids, _ in scoped], [scope for _, scope in scoped])
    assert [set(rows.profile(row).ids.tolist()) for row in range(len(rows))] == [ids for ids, _ in scoped]
    assert len(rows.ids) == len({(id_, scope) for ids, scope in scoped for id_ in ids})


@given(st.lists(groups, min_size=1, max_size=3))
def test_sigma_tau_and_cleaning(some_groups):
    profiles = profiles_of(some_groups)
    for row, group in enumerate(some_groups):
        assert confidences(profiles, row) == pytest.approx(sigma(group))
        assert profiles.mean_confidence[row] == pytest.approx(sum(sigma(group).values()) / len(sigma(group)))
        assert confidences(profiles.cleaned(), row) == pytest.approx(forgetting(group))


@given(st.lists(groups, min_size=1, max_size=4), thresholds, st.booleans())
def test_every_similar_pair_is_found_with_its_chi(some_groups, least, by_smaller):
    divisor = (lambda a, b: max(min(a, b), max(a, b) / 3)) if by_smaller else (lambda a, b: (a + b) / 2)
    every = product(enumerate(map(sigma, some_groups)), repeat=2)
    plain = {(i, j): chi(one, other, divisor) for (i, one), (j, other) in every}
    profiles = profiles_of(some_groups)
    rows, columns, similarity = profiles.similar(profiles, least, smaller_size if by_smaller else mean_size)
    fast = dict(zip(zip(rows.tolist(), columns.tolist(), strict=True), similarity, strict=True))
    assert fast == pytest.approx({pair: value for pair, value in plain.items() if value >= least - 1e-9})


@given(st.lists(groups, min_size=1, max_size=3))
def test_each_documents_chi_with_its_cleaned_group(some_groups):
    rows = rows_of([document for group in some_groups for document in group])
    plain = [chi(sigma([document]), forgetting(group)) for group in some_groups for document in group]
    assert rows.likeness_to(profiles_of(some_groups).cleaned(), labels_of(some_groups)) == pytest.approx(plain)


@given(groups, thresholds, st.sampled_from([1, 100]))
def test_phase_one_is_the_papers_loop(some, threshold, batch):
    clusters = []
    for document, label in zip(some, gather(rows_of(some), 0, threshold, largest_batch=batch), strict=True):
        scores = [chi(sigma([document]), sigma(cluster)) for cluster in clusters]
        if max(scores, default=0) >= threshold - 1e-9:
            assert scores[label] == pytest.approx(max(scores))
        else:
            assert label == len(clusters)
            clusters.append([])
        clusters[label].append(document)


@given(groups, thresholds, st.integers(0, 3))
def test_phase_three_leaves_no_similar_pair_but_standing_ones(some, threshold, standing):
    standing = min(standing, len(some))
    labels = merge(rows_of(some), standing, threshold, neighbours, cleaning=False).tolist()
    assert labels[:standing] == list(range(standing))
    merged = [[d for d, label in zip(some, labels, strict=True) if label == n] for n in range(max(labels) + 1)]
    for one, other in combinations(range(len(merged)), 2):
        assert other < standing or chi(sigma(merged[one]), sigma(merged[other])) < threshold


def test_a_chain_of_similar_groups_does_not_join_its_unlike_ends():
    chain = [{feature_id(Kind.HEADING, str(n)) for n in range(start, start + 10)} for start in range(0, 24, 3)]
    labels = merge(rows_of(chain), 0, 0.65, neighbours)
    assert labels[0] == labels[1] != labels[-1]


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | st.integers(0, 3)), min_size=1, max_size=12))
def test_scores(pairs):
    true, found = zip(*pairs, strict=True)
    alone = [100 + index if group is None else group for index, group in enumerate(found)]
    mates = [[{j for j, label in enumerate(side) if label == own} for own in side] for side in (true, alone)]
    largest = [max(len(t & f) for t in mates[0]) for f in map(set, set(map(frozenset, mates[1])))]
    scores = score(true, found)
    assert scores.overlap == pytest.approx(np.mean([len(t & f) / len(t | f) for t, f in zip(*mates, strict=True)]))
    assert scores.purity == pytest.approx(sum(largest) / len(true))
    assert (scores.rand, scores.ari) == pytest.approx((rand_score(true, alone), adjusted_rand_score(true, alone)))
