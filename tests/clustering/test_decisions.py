from datetime import UTC, datetime
from random import Random

import pytest
from django.urls import reverse

from annexa.errors import Conflict, Refusal
from annexa.models import Project
from clustering.decisions import Seen, confirm, keep_apart, merge, move, rename, skip_pair, split_off, undo
from clustering.models import Level, Placement
from clustering.near_pairs import waiting_pairs
from clustering.settings import ClusteringSettings
from tests.api import Api
from tests.clustering.filings import add, cluster, filing_of, group_of, grouping, ids, seen
from tests.samples import add_document

CLUSTER, AUTHOR = Level.CLUSTER, Level.SUBCLUSTER
AS_FOUND = "a1 a2 a3 | b1 b2 | c1 | z1 z2"


def decide(decision, project, one, other, level=CLUSTER, user=None):
    return decision(project, user, level, seen(project, one, level), seen(project, other, level))


def queue(project, level=CLUSTER):
    def first(pk):
        return Placement.objects.filter(**{level: pk}).order_by("document__name")[0].document.name

    return [f"{first(pair.left)} {first(pair.right)}" for pair in waiting_pairs(project, level)]


def rebuild(project, **settings):
    project.store_settings(ClusteringSettings(**settings))
    cluster(project, rebuild=True)
    return grouping(project)


def test_the_pair_that_reaches_most_documents_comes_first_until_it_is_skipped(clustered):
    assert queue(clustered) == ["a1 b1", *sorted(queue(clustered)[1:])]
    assert sorted(queue(clustered)) == ["a1 b1", "a1 c1", "b1 c1"]
    skip_pair(clustered, CLUSTER, seen(clustered, "a1").id, seen(clustered, "b1").id)
    add(clustered, "a4")
    cluster(clustered)
    assert queue(clustered)[-1] == "a1 b1"


def test_a_merge_is_logged_binds_later_runs_and_leaves_the_algorithms_result(clustered, reviewer):
    found = list(Placement.objects.order_by("pk").values_list("found_cluster", "found_subcluster"))
    decision = decide(merge, clustered, "a1", "b1", user=reviewer)
    assert (decision.made_by, group_of(clustered, "b1").size, group_of(clustered, "b1").authors) == (reviewer, 5, 2)
    assert list(Placement.objects.order_by("pk").values_list("found_cluster", "found_subcluster")) == found
    assert clustered.jobs.filter(function="labeling.workflow.follow_clusters").exists()
    add(clustered, "b3")
    cluster(clustered)
    assert grouping(clustered) == rebuild(clustered) == "a1 a2 a3 b1 b2 b3 | c1 | z1 z2"


def test_undoing_a_merge_brings_back_ids_names_and_the_pair(clustered, reviewer):
    rename(clustered, reviewer, CLUSTER, seen(clustered, "b1").id, "Small")
    rename(clustered, reviewer, CLUSTER, seen(clustered, "a1").id, "Large")
    before = list(clustered.clusters.order_by("pk").values_list("pk", "name", "size", "authors", "typical"))
    decision = decide(merge, clustered, "a1", "b1")
    assert undo(clustered, reviewer, decision.pk).undone_by == reviewer
    assert list(clustered.clusters.order_by("pk").values_list("pk", "name", "size", "authors", "typical")) == before
    assert queue(clustered)[0] == "a1 b1"
    assert rebuild(clustered) == AS_FOUND
    with pytest.raises(Conflict, match="reviewer has undone this already"):
        undo(clustered, None, decision.pk)


def test_a_pair_kept_apart_is_not_offered_again_and_no_chain_joins_it(clustered):
    decide(keep_apart, clustered, "a1", "b1")
    decide(merge, clustered, "a1", "c1")
    assert queue(clustered) == []
    with pytest.raises(Conflict, match=r"keeps .* apart"):
        decide(merge, clustered, "c1", "b1")
    with pytest.raises(Conflict, match=r"keeps .* apart"):
        move(clustered, None, CLUSTER, seen(clustered, "b1"), ids(clustered, "b1 b2"), seen(clustered, "a1"))
    assert rebuild(clustered, merge=0.45) == "a1 a2 a3 c1 | b1 b2 | z1 z2"
    assert queue(clustered) == []
    add(clustered, "a4 b3")
    cluster(clustered)
    assert grouping(clustered) == rebuild(clustered, merge=0.45) == "a1 a2 a3 a4 c1 | b1 b2 b3 | z1 z2"


def test_undoing_keep_apart_offers_the_pair_again(clustered):
    decision = decide(keep_apart, clustered, "a1", "b1")
    assert "a1 b1" not in queue(clustered)
    undo(clustered, None, decision.pk)
    assert queue(clustered)[0] == "a1 b1"


def test_a_split_and_a_move_hold_and_can_be_undone_out_of_order(clustered):
    split = split_off(clustered, None, CLUSTER, seen(clustered, "a1"), ids(clustered, "a3"))
    move(clustered, None, CLUSTER, seen(clustered, "b1"), ids(clustered, "b2"), seen(clustered, "z1"))
    assert grouping(clustered) == rebuild(clustered) == "a1 a2 | a3 | b1 | b2 z1 z2 | c1"
    assert "a1 a3" not in queue(clustered)
    undo(clustered, None, split.pk)
    assert grouping(clustered) == "a1 a2 a3 | b1 | b2 z1 z2 | c1"


def test_a_moved_document_does_not_drag_its_old_cluster_along(clustered):
    move(clustered, None, CLUSTER, seen(clustered, "c1"), ids(clustered, "c1"), seen(clustered, "z1"))
    assert rebuild(clustered, merge=0.45) == "a1 a2 a3 b1 b2 | c1 z1 z2"


def test_a_merge_that_a_later_one_builds_on_is_undone_after_it(clustered):
    first, second = decide(merge, clustered, "a1", "b1"), decide(merge, clustered, "a1", "c1")
    with pytest.raises(Conflict, match="Undo that first"):
        undo(clustered, None, first.pk)
    undo(clustered, None, second.pk)
    undo(clustered, None, first.pk)
    assert grouping(clustered) == AS_FOUND


def test_a_confirmed_cluster_takes_new_documents_but_no_old_ones(clustered):
    confirm(clustered, None, CLUSTER, seen(clustered, "a1"))
    add(clustered, "a4")
    assert rebuild(clustered, merge=0.45) == "a1 a2 a3 a4 | b1 b2 c1 | z1 z2"
    assert (group_of(clustered, "a1").size, group_of(clustered, "a1").confirmed) == (4, 3)


def test_two_confirmed_clusters_are_not_offered(clustered):
    for name in ("a1", "b1"):
        confirm(clustered, None, CLUSTER, seen(clustered, name))
    assert sorted(queue(clustered)) == ["a1 c1", "b1 c1"]


def test_authors_merge_within_their_cluster_only(clustered):
    add(clustered, "a4 a5", author=1)
    cluster(clustered)
    with pytest.raises(Refusal, match="different clusters"):
        decide(merge, clustered, "a1", "b1", AUTHOR)
    decide(merge, clustered, "a1", "a4", AUTHOR)
    add(clustered, "a6", author=1)
    rebuild(clustered)
    assert grouping(clustered, AUTHOR) == "a1 a2 a3 a4 a5 a6 | b1 b2 | c1 | z1 z2"
    split_off(clustered, None, CLUSTER, seen(clustered, "a1"), ids(clustered, "a1 a4"))
    rebuild(clustered)
    assert grouping(clustered, AUTHOR) == "a1 a4 | a2 a3 a5 a6 | b1 b2 | c1 | z1 z2"


def test_a_merge_of_clusters_offers_their_authors(clustered):
    assert queue(clustered, AUTHOR) == []
    decide(merge, clustered, "a1", "b1")
    assert queue(clustered, AUTHOR) == ["a1 b1"]


def test_the_later_of_two_reviewers_is_told_who_came_first(clustered, reviewer, manager):
    a, b, c = (seen(clustered, name) for name in ("a1", "b1", "c1"))
    merge(clustered, reviewer, CLUSTER, a, b)
    for late, pair in ((merge, (b, c)), (keep_apart, (a, c)), (keep_apart, (a, b))):
        with pytest.raises(Conflict, match=r"not applied.*Merged .*reviewer"):
            late(clustered, manager, CLUSTER, *pair)
    assert (grouping(clustered), clustered.decisions.count()) == ("a1 a2 a3 b1 b2 | c1 | z1 z2", 1)


def test_a_rename_is_undone(clustered):
    decision = rename(clustered, None, CLUSTER, seen(clustered, "a1").id, "  Fiduciaire \n Nord ")
    assert str(group_of(clustered, "a1")) == "Fiduciaire Nord"
    undo(clustered, None, decision.pk)
    assert group_of(clustered, "a1").name == ""


def test_wrong_requests_change_nothing(clustered):
    other = Project.objects.create(name="other")
    stranger = add_document(other, "x", filing_of("a"))
    cluster(other)
    a = seen(clustered, "a1")
    for attempt in (
        lambda: merge(clustered, None, CLUSTER, a, a),
        lambda: merge(clustered, None, CLUSTER, a, seen(other, "x")),
        lambda: merge(clustered, None, CLUSTER, a, Seen(10**9)),
        lambda: split_off(clustered, None, CLUSTER, a, []),
        lambda: split_off(clustered, None, CLUSTER, a, ids(clustered, "a1 a2 a3")),
        lambda: split_off(clustered, None, CLUSTER, a, [stranger.pk]),
        lambda: rename(clustered, None, CLUSTER, a.id, "x" * 201),
    ):
        with pytest.raises(Refusal):
            attempt()
    assert (grouping(clustered), clustered.decisions.count()) == (AS_FOUND, 0)


@pytest.mark.parametrize("seed", range(4))
def test_any_decisions_outlast_a_rebuild_and_undo_in_reverse(clustered, seed):
    add(clustered, "a4 a5 b3", author=1)
    cluster(clustered)
    random, documents, states = Random(seed), dict(clustered.documents.values_list("name", "pk")), []

    def state():
        return grouping(clustered), grouping(clustered, AUTHOR)

    while len(states) < 7:
        level, (one, other), before = (
            random.choice((CLUSTER, CLUSTER, AUTHOR)),
            random.sample(sorted(documents), 2),
            state(),
        )
        first, second = seen(clustered, one, level), seen(clustered, other, level)
        action, *arguments = random.choice(
            [
                (merge, second),
                (keep_apart, second),
                (split_off, [documents[one]]),
                (move, [documents[one]], second),
                (confirm,),
            ]
        )
        try:
            states.append((action(clustered, None, level, first, *arguments), before))
        except Refusal:
            assert state() == before
    decided = state()
    cluster(clustered, rebuild=True)
    assert state() == decided
    for decision, before in reversed(states):
        undo(clustered, None, decision.pk)
        assert state() == before


@pytest.mark.parametrize("kind", ["merge", "confirm"])
def test_an_author_stays_whole_when_a_rebuild_divides_its_cluster(clustered, kind):
    rebuild(clustered, merge=0.45, author=0.3 if kind == "confirm" else 0.6)
    if kind == "merge":
        decide(merge, clustered, "a1", "b1", AUTHOR)
    else:
        confirm(clustered, None, AUTHOR, seen(clustered, "a1", AUTHOR))
    members = set(group_of(clustered, "a1", AUTHOR).placements.values_list("pk", flat=True))
    assert members >= set(ids(clustered, "a1 b1"))
    rebuild(clustered, merge=0.9)
    assert set(group_of(clustered, "a1", AUTHOR).placements.values_list("pk", flat=True)) == members


def test_a_document_that_its_author_held_goes_home_when_that_is_undone(clustered):
    add(clustered, "b3 b4 b5", author=1)
    rebuild(clustered, merge=0.45)
    decision = decide(merge, clustered, "a1", "b1", AUTHOR)
    assert rebuild(clustered) == "a1 a2 a3 b1 b2 | b3 b4 b5 | c1 | z1 z2"
    undo(clustered, None, decision.pk)
    assert grouping(clustered) == "a1 a2 a3 | b1 b2 b3 b4 b5 | c1 | z1 z2"


def test_confirming_an_author_moves_nothing_between_the_sides_of_a_split(clustered):
    add(clustered, "a4", author=1)
    cluster(clustered)
    split_off(clustered, None, CLUSTER, seen(clustered, "a1"), ids(clustered, "a4"))
    add(clustered, "a5 a6", author=1)
    cluster(clustered)
    split_off(clustered, None, AUTHOR, seen(clustered, "a4", AUTHOR), ids(clustered, "a5 a6"))
    confirm(clustered, None, AUTHOR, seen(clustered, "a5", AUTHOR))
    assert grouping(clustered) == rebuild(clustered) == "a1 a2 a3 | a4 a5 a6 | b1 b2 | c1 | z1 z2"


def test_a_merge_of_clusters_is_undone_after_the_merge_of_their_authors(clustered):
    first = decide(merge, clustered, "a1", "b1")
    second = decide(merge, clustered, "a1", "b1", AUTHOR)
    with pytest.raises(Conflict, match="Undo that first"):
        undo(clustered, None, first.pk)
    undo(clustered, None, second.pk)
    undo(clustered, None, first.pk)
    assert grouping(clustered) == AS_FOUND


def test_undoing_a_split_updates_the_labels_even_if_nothing_regroups(clustered):
    rebuild(clustered, merge=0.45)
    split = split_off(clustered, None, CLUSTER, seen(clustered, "a1"), ids(clustered, "b1 b2 c1"))
    split_off(clustered, None, CLUSTER, seen(clustered, "b1"), ids(clustered, "c1"))
    assert rebuild(clustered) == AS_FOUND
    clustered.jobs.all().delete()
    undo(clustered, None, split.pk)
    assert grouping(clustered) == AS_FOUND
    assert clustered.jobs.filter(function="labeling.workflow.follow_clusters").exists()


def test_the_api_refuses_a_move_or_a_rename_once_a_group_has_changed(clustered, reviewer):
    api, stale = Api(reviewer, clustered), seen(clustered, "a1")._asdict()
    decide(merge, clustered, "a1", "c1")
    moving = {"kind": "move", "first": seen(clustered, "b1")._asdict(), "documents": ids(clustered, "b2")}
    for group, status in ((stale, 409), (seen(clustered, "a1")._asdict(), 201)):
        assert api.post("decisions/", kind="rename", first=group, name="Nord").status_code == status
        assert api.post("decisions/", second=group, **moving).status_code == status


def test_a_decisions_time_is_given_in_the_sites_zone(clustered, reviewer, client_of, settings):
    settings.TIME_ZONE = "Europe/Luxembourg"
    decide(keep_apart, clustered, "a1", "b1")
    clustered.decisions.update(made=datetime(2025, 7, 1, 10, tzinfo=UTC))
    assert "12:00 CEST" in client_of(reviewer).get(reverse("cluster-decisions", args=[clustered.pk])).text
    with pytest.raises(Conflict, match="12:00 CEST"):
        decide(merge, clustered, "a1", "b1")
