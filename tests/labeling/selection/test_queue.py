import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import silent
from clustering.models import Cluster, Placement
from ingest.models import Document, StoredReading
from labeling.annotation.handout import take_next
from labeling.annotation.lifecycle import finish_document, skip_document
from labeling.models import Annotation
from labeling.selection.phrases import Wording
from labeling.selection.queue import refresh_queue, select_documents
from labeling.selection.routing import pin_document, queue_for, rest_for, route_languages, unpin_document
from tests.labeling.selection.test_coverage import CAPITAL, STAFF
from tests.samples import add_document, make_filing

GERMAN = "# Kapital\nDas gezeichnete Kapital beträgt 12 500 Euro und ist eingeteilt in 125 Anteile zu je 100 Euro."


def add_cluster(project, name, text, count, language="fr"):
    cluster = Cluster.objects.create(project=project, size=count)
    filing = make_filing(text, language=language)
    documents = [add_document(project, f"{name}-{number}.pdf", filing) for number in range(count)]
    Placement.objects.bulk_create(Placement(document=document, cluster=cluster) for document in documents)
    return documents


@pytest.fixture
def clusters(project):
    return {
        "capital": add_cluster(project, "capital", CAPITAL, 5),
        "staff": add_cluster(project, "staff", STAFF, 3),
        "german": add_cluster(project, "german", GERMAN, 2, "de"),
    }


def queued(project, user):
    refresh_queue(project, silent)
    return [entry.document.name for entry in queue_for(project, user)]


def kinds(names):
    return [name.partition("-")[0] for name in names]


def select(*arguments):
    printed = StringIO()
    call_command("select", "--json", *arguments, stdout=printed)
    return json.loads(printed.getvalue())


def test_one_of_each_template_comes_first(project, annotator, clusters):
    assert kinds(queued(project, annotator))[:3] == ["capital", "staff", "german"]
    entries = list(queue_for(project, annotator))
    assert all(entry.new_ranges for entry in entries[:3])
    assert not any(entry.new_ranges for entry in entries[3:])


def test_finished_documents_count_as_taken(project, annotator, clusters):
    finish_document(project, annotator, clusters["capital"][3])
    names = queued(project, annotator)
    assert kinds(names)[:2] == ["staff", "german"]
    assert "capital-3.pdf" not in names
    assert project.forecast.finished == 1
    assert project.forecast.curve[1] == pytest.approx(0.5, abs=0.02)


def test_skipped_and_audited_documents_are_left_out_and_cover_nothing(project, annotator, clusters):
    skipped, audited = clusters["capital"][:2]
    skip_document(project, annotator, skipped, "torn")
    Annotation.objects.create(document=audited, reading=audited.reading, purpose=Annotation.Purpose.AUDIT)
    names = queued(project, annotator)
    assert kinds(names)[0] == "capital"
    assert not {skipped.name, audited.name} & set(names)
    with pytest.raises(Refusal, match="cannot be pinned"):
        pin_document(project, annotator, audited)


def test_a_pin_counts_at_once_and_stands_for_its_template(project, manager, clusters):
    pinned = clusters["german"][1]
    pin_document(project, manager, pinned)
    assert queue_for(project, manager).first().document == pinned
    assert kinds(queued(project, manager))[:4] == ["german", "capital", "staff", "capital"]
    assert select("--budget", 1)["documents"] == [pinned.name]
    unpin_document(project, pinned)
    assert kinds(queued(project, manager))[0] == "capital"


def test_a_second_annotator_is_not_sent_to_the_wording_that_the_first_has_open(project, annotator, reviewer, clusters):
    refresh_queue(project, silent)
    first = take_next(project, annotator).document
    refresh_queue(project, silent)
    assert kinds([first.name, take_next(project, reviewer).document.name]) == ["capital", "staff"]


def test_routing_by_language(project, annotator, clusters):
    route_languages(project, annotator.memberships.get().pk, ["de"])
    assert kinds(document.name for document in rest_for(project, annotator)) == ["german", "german"]
    assert kinds(queued(project, annotator)) == ["german", "german"]


def test_the_queue_weighs_reading_time_and_the_budget_does_not(project, annotator):
    add_cluster(project, "long", "\n".join([CAPITAL] * 80), 3)
    add_cluster(project, "short", STAFF, 2)
    assert kinds(queued(project, annotator))[0] == "short"
    assert kinds(select("--budget", 1)["documents"]) == ["long"]


def test_a_cleanly_read_document_is_preferred(project, annotator, clusters):
    Document.objects.exclude(name="capital-2.pdf").update(quality=0.9)
    assert queued(project, annotator)[0] == "capital-2.pdf"
    assert select()["documents"][0] == "capital-2.pdf"


def test_two_unlike_unclustered_documents_are_both_queued(project, annotator):
    assert queued(project, annotator) == []
    add_document(project, "a.pdf", "Annexe")
    add_document(project, "b.pdf", GERMAN)
    assert sorted(queued(project, annotator)) == ["a.pdf", "b.pdf"]


def test_picks_depend_on_neither_names_nor_arrival(db):
    texts = [f"{text} {number}" for text in (CAPITAL, STAFF, GERMAN) for number in range(3)]
    picked = []
    for name, order in (("one", texts), ("other", texts[::-1])):
        project = Project.objects.create(name=name)
        for number, text in enumerate(order):
            document = add_document(project, f"{number}.pdf", text)
            Document.objects.filter(pk=document.pk).update(sha256=str(texts.index(text)))
        picked.append([Document.objects.get(pk=pk).sha256 for pk in select_documents(project, silent, 6).document_ids])
    assert picked[0] == picked[1]


def test_wording_is_worked_out_again_only_for_a_new_revision(project, clusters):
    changed, reported = clusters["capital"][0], []
    StoredReading.objects.filter(pk=changed.reading_id).update(page_kinds=["form"])
    Document.objects.filter(pk=changed.pk).update(revision=2)
    for _ in range(2):
        refresh_queue(project, lambda done, total, stage: reported.append(total))
    assert reported == [1]
    assert not len(Wording.unpack(StoredReading.objects.get(pk=changed.reading_id).wording).phrases)


def test_the_command_without_a_budget_follows_the_paper(clusters):
    result = select()
    assert (kinds(result["documents"]), result["coverage"]) == (["capital", "staff"], 1.0)


def test_the_command_keeps_to_its_budget(clusters):
    assert kinds(select("--budget", 3)["documents"]) == ["capital", "staff", "german"]
    assert select("--budget", 0) == {"documents": [], "coverage": 0}
    assert len(select("--budget", 99)["documents"]) == 10
    with pytest.raises(CommandError, match="not a number of documents"):
        select("--budget=-1")
