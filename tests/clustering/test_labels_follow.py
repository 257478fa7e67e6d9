"""Decisions reach the propagated labels, through the jobs that they queue."""

from clustering.decisions import merge, split_off, undo
from clustering.models import Level
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document
from labeling.models import Label, Proposal
from tests.clustering.filings import add, cluster, ids, seen, words
from tests.samples import find, run_jobs


def finish(project, user, name, entity_type):
    source = project.documents.get(name=name)
    span = find(source.filing().reading, words(name, 1))
    edit_documents(project, user, [Operation("add", source.pk, entity_type.pk, *span)])
    finish_document(project, user, source)


def test_a_split_withdraws_labels_until_it_is_undone_or_has_a_source_of_its_own(project, reviewer):
    add(project, "a1 a2 a3 a4 a5")
    cluster(project)
    company = create_type(project, "COMPANY")
    for name in ("a1", "a2"):
        finish(project, reviewer, name, company)

    def labelled():
        run_jobs()
        proposals = Proposal.objects.filter(document__name__in=["a3", "a4"]).order_by("document__name")
        return [not suggestion for suggestion in proposals.values_list("suggestion", flat=True)]

    assert labelled() == [True, True]
    decision = split_off(project, reviewer, Level.CLUSTER, seen(project, "a1"), ids(project, "a4 a5"))
    assert labelled() == [True, False]
    undo(project, reviewer, decision.pk)
    assert labelled() == [True, True]
    split_off(project, reviewer, Level.CLUSTER, seen(project, "a1"), ids(project, "a4 a5"))
    finish(project, reviewer, "a5", company)
    assert labelled() == [True, True]


def test_a_merge_lends_a_clusters_labels_and_a_split_takes_them_back(clustered, reviewer):
    # Two templates have the same sentence, and people read its slot differently in each.
    types = {"a": create_type(clustered, "COMPANY"), "z": create_type(clustered, "PARENT")}
    for name in ("a1", "a2", "z1", "z2"):
        finish(clustered, reviewer, name, types[name[0]])
    target, peoples = clustered.documents.get(name="c1"), list(Label.objects.values())

    def confidence():
        run_jobs()
        return sum(target.proposals.filter(entity_type=types["a"]).values_list("confidence", flat=True))

    alone = confidence()
    merge(clustered, reviewer, Level.CLUSTER, seen(clustered, "a1"), seen(clustered, "c1"))
    assert confidence() > alone
    split_off(clustered, reviewer, Level.CLUSTER, seen(clustered, "a1"), [target.pk])
    assert confidence() == alone
    assert list(Label.objects.values()) == peoples
