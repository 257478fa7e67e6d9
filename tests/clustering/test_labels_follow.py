"""Decisions reach the propagated labels, through the jobs that they queue."""

from clustering.decisions import merge, split_off
from clustering.models import Level
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document
from labeling.models import Label
from tests.clustering.filings import seen, words
from tests.samples import find, run_jobs


def test_a_merge_lends_a_clusters_labels_and_a_split_takes_them_back(clustered, reviewer):
    # Two templates have the same sentence, and people read its slot differently in each.
    types = {"a": create_type(clustered, "COMPANY"), "z": create_type(clustered, "PARENT")}
    for source in clustered.documents.filter(name__in=["a1", "a2", "z1", "z2"]):
        span = find(source.filing().reading, words(source.name, 1))
        edit_documents(clustered, reviewer, [Operation("add", source.pk, types[source.name[0]].pk, *span)])
        finish_document(clustered, reviewer, source)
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
