import pytest
from django.urls import reverse

from annexa.errors import Refusal
from annexa.progress import silent
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.annotation.handout import take_next
from labeling.models import Annotation
from labeling.propagation.runs import propagate_project
from labeling.review.audit import audit_report, audits_of, draw_sample, withdraw_unstarted
from labeling.selection.routing import waiting_documents
from tests.samples import run_jobs


def test_the_sample_comes_from_unfinished_documents_and_leaves_the_queue(scene, annotator, reviewer):
    documents = [scene.add(f"{number}.pdf", "Anne Roux") for number in range(6)]
    scene.finish(documents[0], annotator)
    in_hand = take_next(scene.project, annotator).document
    assert [draw_sample(scene.project, 3), draw_sample(scene.project, 3)] == [3, 1]
    assert {each.document for each in audits_of(scene.project)} == set(documents[1:]) - {in_hand}
    assert list(waiting_documents(scene.project)) == [in_hand]
    with pytest.raises(Refusal, match="No document is left"):
        draw_sample(scene.project, 1)

    begun = take_next(scene.project, reviewer)
    withdraw_unstarted(scene.project)
    assert list(audits_of(scene.project)) == [begun]


def test_precision_and_recall_by_type(scene, reviewer, client_of):
    right, short, doubted, unread, _ = documents = [scene.add(f"{n}.pdf", "Anne Roux") for n in range(5)]
    scene.propose(right, scene.person, "Anne Roux", 0.7)
    scene.propose(right, scene.role, "gérant")
    scene.propose(short, scene.person, "Anne")
    scene.propose(doubted, scene.person, "Anne Roux", 0.4, known=False, suggestion=True)
    scene.propose(unread, scene.role, "société")
    draw_sample(scene.project, 5)
    assert audit_report(scene.project) is None
    for document in documents[:3]:
        scene.finish_blind(document.annotations.get(), (scene.person, "Anne Roux"), (scene.role, "gérant"))
    scene.finish_blind(unread.annotations.get(), checked=[(0, 1)])

    report = audit_report(scene.project)
    scores = [(s.name, s.right, s.wrong, s.missed, s.silent_misses) for s in (*report.by_type, report.overall)]
    assert scores == [("Person", 1, 1, 2, 1), ("Role", 1, 0, 2, 1), ("All types", 2, 1, 4, 2)]
    assert report.documents == 4
    assert report.overall.precision.low < report.overall.precision.value == 2 / 3 < report.overall.precision.high
    assert report.overall.recall.value == 1 / 3
    assert audit_report(scene.project, least_confidence=0.8).overall.right == 1
    create_type(scene.project, "Never met")
    assert "66.7%" in client_of(reviewer).get(reverse("audit", args=[scene.project.pk])).text


def test_a_document_that_someone_finished_since_tests_nothing(scene, annotator):
    document = scene.add("a.pdf", "Anne Roux")
    draw_sample(scene.project, 1)
    scene.finish_blind(document.annotations.get(), (scene.person, "Anne Roux"))
    scene.finish(document, annotator, (scene.person, "Anne Roux"))
    assert audit_report(scene.project) is None


def test_a_reviewer_who_opens_a_document_of_the_sample_sees_nothing_filled_in(scene, reviewer, client_of):
    document = scene.add("a.pdf", "Anne Roux")
    scene.propose(document, scene.person, "Anne Roux")
    draw_sample(scene.project, 1)
    work = client_of(reviewer).get(reverse("workspace-content", args=[scene.project.pk, document.pk])).json()["work"]
    assert (work["purpose"], work["proposals"], work["labels"]) == ("audit", [], [])


def test_what_was_learnt_from_a_document_is_withdrawn_when_it_is_drawn(scene, reviewer):
    source, sibling = scene.add("a.pdf", "Anne Roux"), scene.add("b.pdf", "Luc Petit")
    Annotation.objects.create(document=sibling, reading=sibling.reading, user=reviewer, revision=1)
    edit_documents(
        scene.project, reviewer, [Operation("add", source.pk, scene.role.pk, *scene.place(source, "gérant"))]
    )
    run_jobs()
    assert sibling.proposals.exists()
    assert draw_sample(scene.project, 2) == 1
    run_jobs()
    assert not sibling.proposals.exists()
    scene.finish_blind(audits_of(scene.project).get(), (scene.role, "gérant"))
    assert propagate_project(scene.project, silent)["sources"] == 0
