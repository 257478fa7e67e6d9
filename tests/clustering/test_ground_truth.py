import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import silent
from clustering import decisions
from clustering.corrections import members_of
from clustering.evaluation import evaluate, sweep
from clustering.ground_truth import confirmed_truth, import_truth, read_truth, write_truth
from clustering.models import Level
from clustering.settings import ClusteringSettings
from tests.clustering.filings import add, cluster, filing_of, group_of, grouping, ids, seen
from tests.samples import add_document

CLUSTER, AUTHOR = Level.CLUSTER, Level.SUBCLUSTER
TRUTH = "document,cluster,subcluster\na1,Nord,1\na2,Nord,1\nb1,Nord,2\nb2,Nord,2\nc1,Nord,3\nz1,7,1\n"


def exported(project):
    write_truth(project, text := StringIO())
    return text.getvalue()


def figures(*arguments):
    call_command(*arguments, "--json", stdout=(output := StringIO()))
    return json.loads(output.getvalue())


@pytest.fixture
def truth_file(tmp_path):
    (path := tmp_path / "truth.csv").write_text(TRUTH)
    return path


def test_the_algorithms_own_result_is_scored_and_not_the_corrected_one(clustered):
    decisions.merge(clustered, None, CLUSTER, seen(clustered, "a1"), seen(clustered, "b1"))
    decisions.confirm(clustered, None, CLUSTER, seen(clustered, "a1"))
    decisions.confirm(clustered, None, AUTHOR, seen(clustered, "a1", AUTHOR))
    scores = figures("evaluate")
    assert scores["cluster"] == pytest.approx(
        {"documents": 5, "true_groups": 1, "found_groups": 2, "overlap": 13 / 25, "rand": 0.4, "ari": 0, "purity": 1}
    )
    assert (scores["subcluster"]["documents"], scores["subcluster"]["overlap"]) == (3, 1)


def test_the_truth_follows_later_decisions_and_leaves_out_later_documents(clustered):
    for level in Level:
        decisions.confirm(clustered, None, level, seen(clustered, "a1", level))
    decisions.split_off(clustered, None, CLUSTER, seen(clustered, "a1"), ids(clustered, "a3"))
    add(clustered, "a4")
    cluster(clustered)
    for partition in confirmed_truth(clustered).values():
        assert (len(partition), len(set(partition.values()))) == (3, 2)


def test_an_import_corrects_names_and_confirms_and_is_undone(clustered, truth_file):
    assert figures("ground_truth", "--import", truth_file) == {"documents": 6, "unmatched": []}
    assert grouping(clustered) == "a1 a2 a3 b1 b2 c1 | z1 z2"
    assert [(group.name, group.confirmed) for group in clustered.clusters.order_by("-size")] == [("Nord", 5), ("", 1)]
    for decision in clustered.decisions.all():
        decisions.undo(clustered, None, decision.pk)
    assert grouping(clustered) == "a1 a2 a3 | b1 b2 | c1 | z1 z2"
    assert (exported(clustered), group_of(clustered, "a1").name) == ("document,cluster,subcluster\r\n", "")


def test_an_export_loads_into_another_project_before_it_is_clustered(clustered):
    add_document(clustered, "=1+1", filing_of("z"))
    cluster(clustered)
    decisions.merge(clustered, None, CLUSTER, seen(clustered, "z1"), seen(clustered, "c1"))
    for name in ("z1", "b1"):
        decisions.rename(clustered, None, CLUSTER, seen(clustered, name).id, "@Sud, Été")
        decisions.confirm(clustered, None, CLUSTER, seen(clustered, name))
    table = exported(clustered)
    assert "'=1+1,\"'@Sud, Été" in table

    other = Project.objects.create(name="other")
    add(other, "b1 b2 c1 z1 z2")
    add_document(other, "=1+1", filing_of("z"))
    import_truth(other, None, read_truth(other, table.encode("utf-8-sig")))
    cluster(other)
    assert grouping(other) == "=1+1 c1 z1 z2 | b1 b2"


def test_a_document_set_aside_counts_against_the_algorithm(clustered):
    add_document(clustered, "short", "Néant")
    cluster(clustered)
    import_truth(clustered, None, read_truth(clustered, b"document,cluster\nz1,1\nshort,1\n"))
    assert evaluate(confirmed_truth(clustered))["cluster"].overlap == 0.5


def test_a_table_as_a_spreadsheet_saves_it_means_the_same(clustered):
    saved = "Our check\r\n\r\n" + TRUTH.replace("subcluster", "Sub-cluster").replace(",", ";").replace("\n", "\r\n")
    assert read_truth(clustered, saved.encode("utf-16")).truth == read_truth(clustered, TRUTH.encode()).truth


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"file,cluster\na1,1\n", "no column 'document'"),
        (b"document,group\na1,1\n", "No row gives a cluster"),
        (b"document,cluster\nnone.pdf,1\n", "none of this project's documents"),
        (b"document,cluster\na1,1\na1,2\n", "Rows 2 and 3"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(clustered, table, cause):
    with pytest.raises(Refusal, match=cause):
        read_truth(clustered, table)


def test_evaluate_names_what_it_lacks(clustered, truth_file):
    with pytest.raises(CommandError, match="no ground truth yet"):
        call_command("evaluate")
    with pytest.raises(CommandError, match="cannot be read"):
        call_command("evaluate", "--truth", "missing.csv")
    truth_file.write_text(TRUTH + "gone.pdf,Nord,1\n")
    with pytest.raises(SystemExit, match="3"):
        call_command("evaluate", "--truth", truth_file, stdout=(output := StringIO()))
    assert "gone.pdf" in output.getvalue()
    assert not clustered.decisions.exists()


def test_a_sweep_finds_a_better_threshold_and_applies_it_only_on_request(clustered, truth_file):
    result = sweep(clustered, silent, read_truth(clustered, TRUTH.encode()).truth)
    assert result["overlap"]["cluster"] == pytest.approx([14 / 30, 1])
    assert Project.objects.get().settings_for(ClusteringSettings) == ClusteringSettings()
    assert figures("evaluate", "--truth", truth_file, "--apply")["cluster"]["overlap"] == 1
    assert Project.objects.get().settings_for(ClusteringSettings).merge == result["best"]["merge"] < 0.65


def true_groups(truth):
    return {level: sorted(map(sorted, members_of(partition).values())) for level, partition in truth.items()}


def test_an_export_means_the_same_when_an_author_reaches_beyond_its_confirmed_cluster(clustered):
    decisions.confirm(clustered, None, CLUSTER, seen(clustered, "b1"))
    add(clustered, "b3")
    cluster(clustered)
    decisions.confirm(clustered, None, AUTHOR, seen(clustered, "b1", AUTHOR))
    truth, file = true_groups(confirmed_truth(clustered)), read_truth(clustered, exported(clustered).encode())
    assert true_groups(file.truth) == truth
    import_truth(clustered, None, file)
    assert true_groups(confirmed_truth(clustered)) == truth


def test_a_row_without_a_cluster_joins_no_author_whose_number_several_clusters_use(clustered):
    file = read_truth(clustered, b"document,cluster,subcluster\na1,A,1\nb1,B,1\na2,,1\n")
    assert len(true_groups(file.truth)[AUTHOR]) == 3


def test_a_confirmed_author_is_whole_again_once_its_document_has_moved_back(clustered):
    decisions.confirm(clustered, None, AUTHOR, seen(clustered, "a1", AUTHOR))
    for target, sizes in (("z1", [1, 2]), ("a1", [3])):
        decisions.move(clustered, None, CLUSTER, seen(clustered, "a3"), ids(clustered, "a3"), seen(clustered, target))
        assert sorted(map(len, true_groups(confirmed_truth(clustered))[AUTHOR])) == sizes


def test_imported_clusters_divide_a_confirmed_author(clustered):
    decisions.confirm(clustered, None, AUTHOR, seen(clustered, "b1", AUTHOR))
    import_truth(clustered, None, read_truth(clustered, b"document,cluster\nb1,One\nb2,Two\n"))
    assert len(true_groups(confirmed_truth(clustered))[AUTHOR]) == 2
