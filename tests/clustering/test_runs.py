import hashlib
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from annexa.models import Project
from annexa.progress import Cancelled
from clustering import decisions
from clustering.models import Level, Placement
from clustering.overview import overview_of
from clustering.runs import cluster_project
from clustering.settings import ClusteringSettings
from ingest.models import Document, StoredReading
from ingest.reading import PageKind
from tests.clustering.filings import add, cluster, filing_of, group_of, grouping, seen
from tests.samples import add_document, make_filing


def rewrite(document, filing):
    rows = [heading.as_row() for heading in filing.headings]
    StoredReading.objects.filter(pk=document.reading_id).update(packed=filing.reading.pack(), headings=rows)
    Document.objects.filter(pk=document.pk).update(revision=F("revision") + 1)


def test_the_command_counts_clusters_authors_and_documents_set_aside(project):
    add(project, "a1 a2 z1")
    add(project, "a3", author=1)
    add_document(project, "form", make_filing("Bilan", kinds=[PageKind.FORM]))
    add_document(project, "note", "Néant")
    call_command("cluster", "--json", stdout=(output := StringIO()))
    figures = json.loads(output.getvalue())
    assert [figures[name] for name in ("clusters", "subclusters", "set_aside", "alone")] == [2, 3, 2, 1]
    assert grouping(project, "subcluster") == "a1 a2 | a3 | z1"
    assert "no annex" in group_of(project, "form", "set_aside_reason")
    assert "too little text" in group_of(project, "note", "set_aside_reason")
    assert project.jobs.filter(function="labeling.workflow.follow_clusters").exists()
    template = group_of(project, "a1")
    assert (template.size, template.authors, template.language, template.confidence) == (3, 2, "fr", 1)


def test_the_command_keeps_a_threshold_and_refuses_a_wrong_one(clustered):
    call_command("cluster", "--merge", "0.45", "--rebuild", stdout=StringIO())
    assert grouping(clustered) == "a1 a2 a3 b1 b2 c1 | z1 z2"
    for wrong in ("7", "nan", "0"):
        with pytest.raises(CommandError, match="between"):
            call_command("cluster", "--merge", wrong)
    assert Project.objects.get().settings_for(ClusteringSettings).merge == 0.45


def test_an_empty_project_has_no_clusters(project):
    assert cluster(project, rebuild=True) == {"clusters": 0, "subclusters": 0, "set_aside": 0}


def test_neither_the_names_nor_the_order_of_the_files_matter(db):
    # Each template overlaps its neighbours, so the order of visiting decides where the chain is cut.
    templates = ["ABCDEFGHIJKLMNOPQRSTUVWXYZ"[start : start + 10] for start in range(0, 17, 2)]
    found = []
    for order in (templates, templates[::-1]):
        project = Project.objects.create(name=order[0])
        for number, template in enumerate(order):
            document = add_document(project, f"{number}.pdf", filing_of(template))
            Document.objects.filter(pk=document.pk).update(sha256=hashlib.sha256(template.encode()).hexdigest())
        cluster(project)
        placements = Placement.objects.filter(document__project=project)
        found.append(dict(placements.values_list("document__sha256", "found_cluster")))
    assert found[0] == found[1]
    assert 1 < len(set(found[0].values())) < 9


def test_an_append_keeps_ids_and_leaves_other_clusters_alone(clustered):
    before = {name: seen(clustered, name) for name in ("a1", "b1")}
    add(clustered, "a4")
    add(clustered, "a5 a6", author=2)
    add_document(clustered, "new", filing_of("klmnopqrst"))
    cluster(clustered)
    assert grouping(clustered, "subcluster") == "a1 a2 a3 a4 | a5 a6 | b1 b2 | c1 | new | z1 z2"
    assert (group_of(clustered, "a5").pk, group_of(clustered, "a5").size) == (before["a1"].id, 6)
    assert seen(clustered, "b1") == before["b1"]


@pytest.mark.parametrize("small", [1000, 0])
def test_an_append_places_documents_as_a_rebuild_does_in_a_project_of_any_size(clustered, monkeypatch, small):
    monkeypatch.setattr("clustering.runs.SMALL_PROJECT", small)
    add(clustered, "a4 c2 z3")
    for name in ("new1", "new2"):
        add_document(clustered, name, filing_of("klmnopqrst", value=name[-1]))
    for rebuild in (False, True):
        cluster(clustered, rebuild)
        assert grouping(clustered) == "a1 a2 a3 a4 | b1 b2 | c1 c2 | new1 new2 | z1 z2 z3"


def test_ids_and_names_outlast_rebuilds_even_one_that_merges_them(clustered):
    decisions.rename(clustered, None, Level.CLUSTER, seen(clustered, "b1").id, "Fiduciaire B")
    before = list(clustered.clusters.order_by("pk").values_list("pk", "name", "size"))
    for threshold, count in ((0.68, 4), (0.45, 2), (0.68, 4)):
        clustered.store_settings(ClusteringSettings(merge=threshold))
        assert cluster(clustered, rebuild=True)["clusters"] == count
        assert group_of(clustered, "b1").name == "Fiduciaire B"
    assert list(clustered.clusters.order_by("pk").values_list("pk", "name", "size")) == before


def test_deleted_documents_shrink_or_remove_their_clusters(clustered):
    clustered.documents.filter(pk=group_of(clustered, "a1").typical_id).delete()
    clustered.documents.filter(name="c1").delete()
    assert cluster(clustered) == {"clusters": 3, "subclusters": 3, "set_aside": 0}
    assert sorted(clustered.clusters.values_list("size", flat=True)) == [2, 2, 2]
    assert not clustered.clusters.filter(typical=None).exists()
    assert clustered.near_pairs.count() == 1
    assert clustered.found_profiles.count() == 3


def test_a_document_that_changed_is_placed_again(clustered):
    rewrite(clustered.documents.get(name="a3"), filing_of("z"))
    rewrite(clustered.documents.get(name="b2"), make_filing("Néant"))
    cluster(clustered)
    assert grouping(clustered) == "a1 a2 | a3 z1 z2 | b1 | c1"
    assert overview_of(clustered).set_aside == 1


def test_a_changed_document_stays_where_a_reviewer_put_it(clustered):
    document = clustered.documents.get(name="a3")
    decisions.move(clustered, None, Level.CLUSTER, seen(clustered, "a3"), [document.pk], seen(clustered, "b1"))
    rewrite(document, filing_of("z"))
    cluster(clustered)
    assert grouping(clustered) == "a1 a2 | a3 b1 b2 | c1 | z1 z2"


def test_an_old_document_that_changed_does_not_enter_a_confirmed_cluster(clustered):
    decisions.confirm(clustered, None, Level.CLUSTER, seen(clustered, "z1"))
    rewrite(clustered.documents.get(name="a3"), filing_of("z"))
    for rebuild in (False, True):
        cluster(clustered, rebuild)
        assert grouping(clustered) == "a1 a2 | a3 | b1 b2 | c1 | z1 z2"


def test_latest_first_builds_on_each_companys_last_filing(project):
    # The middle template bridges the other two, but only if it is there when they are compared.
    for name, template, company, year in (("one", "ABCDEFGH", "1", 2024), ("two", "IJKLMNOP", "2", 2024)):
        add_document(project, name, filing_of(template), company_id=company, year=year)
    for year in range(2018, 2024):
        add_document(project, str(year), filing_of("ABCDEFGHIJKLMNOP", value=year), company_id="1", year=year)
    assert cluster(project)["clusters"] == 1
    project.store_settings(ClusteringSettings(latest_first=True))
    assert cluster(project, rebuild=True)["clusters"] == 2
    assert group_of(project, "one") != group_of(project, "two")


def test_the_next_run_completes_a_rebuild_that_was_cut_short(clustered):
    def cancel(done, total, stage=""):
        if stage.startswith("Saving"):
            raise Cancelled

    clustered.store_settings(ClusteringSettings(merge=0.45))
    with pytest.raises(Cancelled):
        cluster_project(clustered, cancel, rebuild=True)
    assert clustered.clusters.count() == 4
    assert cluster(clustered)["clusters"] == 2


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_decision_and_a_deletion_during_a_run_are_not_lost(clustered, rebuild):
    meanwhile = [
        lambda: clustered.documents.filter(name="z3").delete(),
        lambda: decisions.merge(clustered, None, Level.CLUSTER, seen(clustered, "a1"), seen(clustered, "b1")),
    ]

    def interfere(done, total, stage=""):
        if stage.startswith("Saving") and meanwhile:
            meanwhile.pop(0)()

    add(clustered, "b3 z3")
    cluster_project(clustered, interfere, rebuild)
    assert grouping(clustered) == "a1 a2 a3 b1 b2 b3 | c1 | z1 z2"
