import pytest
from django.core.exceptions import PermissionDenied
from hypothesis import given
from hypothesis import strategies as st

from annexa.errors import Conflict, Refusal
from annexa.models import Job, Project
from labeling.annotation.changes import Change, Mark, Operation, Work
from labeling.annotation.edits import check_ranges, edit_documents, undo
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document, reopen_document, skip_document
from labeling.knowledge import Span
from labeling.models import Edit, Label
from tests.labeling.annotation.annex import ANNEX, Annex

RUNNING = "Page header Ferzen Page footer Page header again"


def test_an_edit_sent_twice_is_made_once(annex, annotator):
    annex.edit(annotator, "add", "Person", "Ana Weiler", uid="first")
    annex.edit(annotator, "remove", "Person", "Ana Weiler")
    annex.edit(annotator, "add", "Person", "Ana Weiler", uid="first")
    assert annex.labels() == []
    assert Edit.objects.count() == 2


def test_entities_do_not_overlap_but_a_passage_holds_them(annex, annotator):
    annex.edit(annotator, "add", "Company", "Molitor Bau")
    with pytest.raises(Conflict, match="“Bau is” would overlap the label on “Molitor Bau”"):
        annex.edit(annotator, "add", "Person", "Bau is")
    annex.edit(annotator, "add", "Risk", "A claim by Molitor Bau is pending.")
    assert [name for name, *_ in annex.labels()] == ["Risk", "Company"]


def test_a_label_crosses_pages_but_never_into_running_text(annex, annotator):
    annex.edit(annotator, "add", "Person", "by Tom Kessler")
    assert Label.objects.get().text == "by Tom Kessler"
    for text in ("pending. Page header", "Ferzen Page footer"):
        with pytest.raises(Refusal, match="cannot hold a label"):
            annex.edit(annotator, "add", "Company", text)


def test_deleting_or_changing_a_filled_in_label_rejects_it(annex, annotator, types):
    annex.propose("Person", "Ana")
    annex.propose("Person", "Ferzen S.A.")
    annex.propose("Company", "Tom Kessler")
    annex.edit(annotator, "move", "Person", "Ana", new_end=annex.at("Weiler")[1])
    annex.edit(annotator, "move", "Person", "Ferzen S.A.", new_type_id=types["Company"].pk)
    annex.edit(annotator, "accept", "Company", "Tom Kessler")
    annex.edit(annotator, "remove", "Company", "Tom Kessler")
    assert annex.labels() == [("Company", "Ferzen S.A.", "human"), ("Person", "Ana Weiler", "human")]
    assert annex.rejections() == [("Person", "Ferzen S.A."), ("Person", "Ana"), ("Company", "Tom Kessler")]


def test_a_correction_survives_retyping_and_undo_keeps_the_maker(annex, annotator, reviewer, types):
    annex.edit(annotator, "add", "Person", "Molitor Bau")
    annex.edit(annotator, "correct", "Person", "Molitor Bau", correction="Molitor-Bau")
    retyped = annex.edit(reviewer, "move", "Person", "Molitor Bau", new_type_id=types["Company"].pk)
    assert Label.objects.values_list("correction", "made_by").get() == ("Molitor-Bau", reviewer.pk)
    undo(annex.project, reviewer, retyped)
    assert Label.objects.values_list("entity_type__name", "made_by").get() == ("Person", annotator.pk)


def test_an_edit_of_many_documents_is_one_step_with_fixed_queries(
    project, annex, reviewer, django_assert_max_num_queries
):
    many = [Annex.add(project, f"{number}.pdf", *ANNEX) for number in range(10)]
    for each in many:
        each.propose("Person", "Ana Weiler", suggestion=True, source_document=annex.document)
    operations = [each.operation("accept", "Person", "Ana Weiler") for each in many]
    with django_assert_max_num_queries(len(many) + 30):
        uid = edit_documents(project, reviewer, operations)
    assert set(Label.objects.values_list("accepted", "confidence", "source_document")) == {
        (True, 0.5, annex.document.pk)
    }
    undone = undo(project, reviewer, uid)
    assert not Label.objects.exists()
    undo(project, reviewer, undone)
    assert Label.objects.count() == 10


def test_one_bad_operation_saves_nothing(project, annex, reviewer):
    operations = [annex.operation("add", "Person", "Ana Weiler"), annex.operation("accept", "Person", "Tom Kessler")]
    with pytest.raises(Conflict, match="no longer labelled or proposed"):
        edit_documents(project, reviewer, operations)
    assert not Label.objects.exists()


def test_ids_of_another_project_are_refused(project, annex, reviewer):
    other = Project.objects.create(name="other")
    foreign_type, foreign = create_type(other, "Person"), Annex.add(other, "b.pdf", *ANNEX)
    for document, type_id in ((foreign.document, annex.type_id("Person")), (annex.document, foreign_type.pk)):
        with pytest.raises(Refusal, match="not in the project"):
            edit_documents(project, reviewer, [Operation("add", document.pk, type_id, 0, 1)])


def test_finishing_accepts_what_is_filled_in_and_leaves_the_rest_unknown(project, annex, annotator):
    annex.propose("Company", "Ferzen S.A.")
    annex.propose("Person", "Ana Weiler", suggestion=True)
    annex.propose("Company", "Molitor Bau")
    job = finish_document(project, annotator, annex.document, [(annex.at("1.")[0], annex.at("2.")[0])])
    assert annex.labels() == [("Company", "Ferzen S.A.", "accepted"), ("Company", "Molitor Bau", "propagated")]
    assert annex.unknown("Company") == [
        "Balance sheet form 101",
        "Ana Weiler",
        "2. Risks A claim by",
        f"is pending. {RUNNING}",
    ]
    assert "Ana Weiler" not in annex.unknown("Risk")
    assert [span.start for span in annex.knowledge.suggestions] == [annex.at("Ana")[0]]
    assert annex.knowledge.finished
    assert job.arguments == {"document_id": annex.document.pk}


def test_a_filled_in_label_across_the_edge_of_what_was_read_is_not_erased(project, annex, annotator):
    annex.propose("Person", "Ana Weiler")
    check_ranges(project, annotator, annex.document, [annex.at("managed by Ana")])
    assert annex.labels() == [("Person", "Ana Weiler", "propagated")]


def test_undoing_a_decision_in_text_checked_since_makes_it_undecided_not_outside(project, annex, reviewer):
    annex.propose("Person", "Ana Weiler", suggestion=True)
    accepted = annex.edit(reviewer, "accept", "Person", "Ana Weiler")
    finish_document(project, reviewer, annex.document)
    undo(project, reviewer, accepted)
    assert annex.unknown("Person") == ["Balance sheet form 101", "Ana Weiler"]


def test_only_its_author_or_a_reviewer_changes_finished_work(project, annex, annotator, reviewer, member):
    colleague = member("colleague", 1)
    uid = annex.edit(annotator, "add", "Person", "Ana Weiler")
    finish_document(project, annotator, annex.document)
    for attempt in (
        lambda: annex.edit(colleague, "remove", "Person", "Ana Weiler"),
        lambda: reopen_document(project, colleague, annex.document),
        lambda: undo(project, colleague, uid),
    ):
        with pytest.raises(PermissionDenied):
            attempt()
    Job.objects.all().delete()
    annex.edit(reviewer, "add", "Person", "Tom Kessler")
    assert (annex.annotation.user, annex.annotation.state) == (annotator, "finished")
    assert Job.objects.filter(function__endswith="propagate_from").exists()


def test_skipping_needs_a_reason_and_reopening_clears_it(project, annex, annotator):
    with pytest.raises(Refusal, match="Say why"):
        skip_document(project, annotator, annex.document, " ")
    skip_document(project, annotator, annex.document, "Unreadable")
    assert (annex.annotation.state, annex.annotation.skip_reason) == ("skipped", "Unreadable")
    reopen_document(project, annotator, annex.document)
    assert (annex.annotation.state, annex.annotation.skip_reason) == ("open", "")


PROPOSALS = [Span(1, 0, 2, "propagated"), Span(2, 3, 4, "propagated", suggestion=True), Span(3, 1, 5, "propagated")]
steps = st.tuples(
    st.sampled_from(["add", "remove", "move", "correct", "accept", "reject", "check"]),
    st.sampled_from([(1, 0, 2), (2, 3, 4), (3, 1, 5), (1, 1, 4), (2, 0, 2), (3, 4, 6)]),
    st.integers(1, 3),
)


@given(st.lists(steps, max_size=12))
def test_any_edits_keep_layers_apart_and_undo_back_to_nothing(steps):
    work = Work({1: False, 2: False, 3: True}, lambda start, end: "text")
    history = []
    for kind, key, new_type in steps:
        draft = work.copy()
        try:
            if kind == "check":
                draft.confirm([key[1:]], [1, 2, 3], PROPOSALS)
            else:
                draft.carry_out(Operation(kind, 0, *key, new_type_id=new_type, correction="x"), PROPOSALS)
        except Conflict:
            continue
        history.append((work, Change.load(draft.change_since(work).dump())))
        work = draft
        assert all(work.clash(key) == key for key in work.labels)
        assert not work.rejections & work.labels.keys()
    for before, change in reversed(history):
        work.undo(change)
        assert (work.labels, work.rejections) == (before.labels, before.rejections)
    assert not work.checked


def test_an_id_that_another_documents_edit_has_is_refused(project, annex, annotator):
    annex.edit(annotator, "add", "Person", "Ana Weiler", uid="night")
    with pytest.raises(Conflict, match="id of its own"):
        Annex.add(project, "b.pdf", *ANNEX).edit(annotator, "add", "Person", "Ana Weiler", uid="night")


def test_a_correction_to_a_label_accepted_elsewhere_is_not_dropped_in_silence():
    work = Work({1: False}, lambda start, end: "text")
    work.apply(Change(added=[Mark(1, 0, 2, accepted=True)]))
    with pytest.raises(Conflict, match="changed elsewhere"):
        work.apply(Change(added=[Mark(1, 0, 2, accepted=True, correction="Anna")]))


def test_a_skipped_documents_labels_are_propagated(project, annex, annotator):
    annex.edit(annotator, "add", "Person", "Ana Weiler")
    project.jobs.all().delete()
    skip_document(project, annotator, annex.document, "Too long")
    assert project.jobs.filter(function__endswith="propagate_project").exists()
