from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annexa.errors import Conflict, Refusal
from annexa.models import Role
from labeling.annotation.edits import undo
from labeling.annotation.entity_types import create_type, queue_again
from labeling.annotation.handout import take_next
from labeling.annotation.lifecycle import finish_document, skip_document
from labeling.models import Annotation, QueueEntry
from labeling.review.second_opinions import set_share_labelled_twice
from labeling.selection.routing import route_languages
from tests.labeling.annotation.annex import ANNEX, Annex


@pytest.fixture
def queue(project, types):
    annexes = [Annex.add(project, f"{rank}.pdf", *ANNEX) for rank in range(3)]
    for rank, annex in enumerate(annexes):
        QueueEntry.objects.create(project=project, document=annex.document, rank=rank)
    return annexes


@pytest.fixture
def colleague(member):
    return member("colleague", Role.ANNOTATOR)


def test_two_people_get_different_documents_and_each_keeps_theirs(project, queue, annotator, colleague):
    handed = [take_next(project, user).document.name for user in (annotator, colleague, annotator, colleague)]
    assert handed == ["0.pdf", "1.pdf", "0.pdf", "1.pdf"]
    with pytest.raises(Conflict, match="annotator is labeling this document now"):
        queue[0].edit(colleague, "add", "Person", "Ana Weiler")


def test_an_abandoned_document_returns_to_the_queue_with_its_labels(project, queue, annotator, colleague):
    take_next(project, annotator)
    queue[0].edit(annotator, "add", "Person", "Ana Weiler")
    Annotation.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    assert take_next(project, colleague).labels.get().text == "Ana Weiler"
    assert take_next(project, annotator).document.name == "1.pdf"


def test_finished_and_skipped_documents_are_passed_over_before_the_queue_is_refreshed(project, queue, annotator):
    finish_document(project, annotator, queue[0].document)
    skip_document(project, annotator, queue[1].document, "Unreadable")
    assert take_next(project, annotator).document.name == "2.pdf"
    finish_document(project, annotator, queue[2].document)
    assert take_next(project, annotator) is None


def test_blind_work_goes_only_to_those_who_may_do_it(project, queue, annotator, colleague, reviewer):
    first, second, _ = (annex.document for annex in queue)
    finish_document(project, annotator, first)
    Annotation.objects.create(document=second, reading_id=second.reading_id, purpose="audit")
    Annotation.objects.create(document=first, reading_id=first.reading_id, purpose="second")
    assert take_next(project, annotator).document.name == "2.pdf"
    assert take_next(project, colleague, blind=False) is None
    assert take_next(project, colleague).purpose == "second"
    assert take_next(project, reviewer).purpose == "audit"


def test_a_late_type_is_unknown_until_someone_looks_for_it(project, annex, annotator, colleague):
    annex.edit(annotator, "add", "Person", "Ana Weiler")
    finish_document(project, annotator, annex.document)
    role = create_type(project, "Role")
    assert annex.unknown("Person") == ["Balance sheet form 101"]
    assert "Tom Kessler" in annex.unknown("Role")[1]

    assert queue_again(role) == 1
    assert take_next(project, colleague).document == annex.document
    assert annex.knowledge.finished
    with pytest.raises(Refusal, match="new entity types only"):
        annex.edit(colleague, "remove", "Person", "Ana Weiler")
    annex.edit(colleague, "add", "Role", "managed")
    finish_document(project, colleague, annex.document)
    assert annex.unknown("Role") == ["Balance sheet form 101"]
    assert annex.annotation.user == annotator
    assert take_next(project, colleague) is None


def test_the_author_of_a_document_queued_again_checks_the_new_type_alone(project, annex, annotator):
    annex.propose("Person", "Tom Kessler")
    finish_document(project, annotator, annex.document, [annex.at("1. General")])
    before = annex.unknown("Person")
    queue_again(create_type(project, "Role"))
    finish_document(project, annotator, annex.document)
    assert annex.unknown("Person") == before and annex.labels() == [("Person", "Tom Kessler", "propagated")]
    assert annex.unknown("Role") == ["Balance sheet form 101"]


def test_undoing_in_a_document_queued_again_leaves_the_old_types_checked(project, annex, annotator, colleague):
    finish_document(project, annotator, annex.document)
    queue_again(create_type(project, "Role"))
    annex.propose("Role", "managed")
    annex.edit(colleague, "reject", "Role", "managed", uid="no")
    undo(project, colleague, "no")
    assert annex.unknown("Person") == ["Balance sheet form 101"]


def test_second_opinions_and_documents_queued_again_go_by_language(project, annex, annotator, colleague):
    finish_document(project, annotator, annex.document)
    project.documents.update(language="fr")
    queue_again(create_type(project, "Role"))
    set_share_labelled_twice(project, 100)
    route_languages(project, colleague.memberships.get().pk, ["de"])
    assert take_next(project, colleague) is None
    route_languages(project, colleague.memberships.get().pk, ["fr"])
    assert take_next(project, colleague).document == annex.document


def test_people_who_ask_at_the_same_moment_get_different_documents(project, queue, member, transactional_db):
    def take(user):
        try:
            return take_next(project, user).document.name
        finally:
            connection.close()

    users = [member(name, Role.ANNOTATOR) for name in ("first", "second", "third")]
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(take, users)) == ["0.pdf", "1.pdf", "2.pdf"]
