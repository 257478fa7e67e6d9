"""Edits to labels. Each is saved whole or not at all, once for each `uid`, and can be undone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from annexa.errors import Conflict, Refusal
from annexa.models import Project
from ingest.models import Document
from labeling.annotation import drafts
from labeling.annotation.changes import Change, Operation
from labeling.annotation.drafts import Draft, editing
from labeling.annotation.rights import is_reviewer
from labeling.knowledge import Span
from labeling.lookup import machines_work
from labeling.models import Edit
from labeling.ranges import RangesLike

MOST_OPERATIONS = 5000


def edit_documents(project: Project, user: User | None, operations: Sequence[Operation], uid: str | None = None) -> str:
    """Returns the `uid` by which the edit can be undone."""
    if not 0 < len(operations) <= MOST_OPERATIONS:
        raise Refusal(f"One edit can change from 1 to {MOST_OPERATIONS:,} labels.")
    by_document = defaultdict(list)
    for operation in operations:
        by_document[operation.document_id].append(operation)
    documents = list(project.documents.filter(pk__in=by_document))
    if len(documents) < len(by_document):
        raise Refusal("That document is not in the project; it may have been deleted.")
    uid = uid or drafts.new_uid()
    with editing(project, user, documents, operations[0].kind, uid) as opened:
        proposals = proposals_for(opened)
        for draft in opened:
            for operation in by_document[draft.document.pk]:
                draft.work.carry_out(operation, proposals[draft.document.pk])
    return uid


def check_ranges(project: Project, user: User | None, document: Document, read: RangesLike) -> str:
    """The person has read these tokens and agrees with the labels that are filled in there."""
    uid = drafts.new_uid()
    with editing(project, user, [document], "check", uid) as (draft,):
        draft.work.confirm(read, draft.sought_type_ids, proposals_for([draft])[document.pk])
    return uid


def undo(project: Project, user: User | None, uid: str, new_uid: str | None = None) -> str:
    """Undoing is itself an edit, whose `uid` is returned: undo that one to redo."""
    rows = Edit.objects.filter(uid=uid, annotation__document__project=project).select_related("annotation__document")
    edits = {edit.annotation.document_id: edit for edit in rows}
    if not edits:
        raise Refusal("That edit was never saved, so there is nothing to undo.")
    first = next(iter(edits.values()))
    if user and first.user_id != user.pk and not is_reviewer(user, project):
        raise PermissionDenied("Only a reviewer can undo another person’s edit.")
    new_uid = new_uid or drafts.new_uid()
    documents = [edit.annotation.document for edit in edits.values()]
    blind_id = first.annotation_id if first.annotation.blind else None
    with editing(project, user, documents, "undo", new_uid, blind_id=blind_id) as opened:
        for draft in opened:
            edit = edits[draft.document.pk]
            if edit.reading_id != draft.annotation.reading_id:
                raise Conflict(f"{draft.document.name} has been read again since, so the edit cannot be undone.")
            draft.work.undo(Change.load(edit.change))
    return new_uid


def proposals_for(opened: Iterable[Draft]) -> dict[int, Sequence[Span]]:
    """By document id; a blind annotation has none."""
    machine = machines_work([draft.document.pk for draft in opened if not draft.annotation.blind])
    return defaultdict(list, {pk: work.proposals for pk, work in machine.items()})
