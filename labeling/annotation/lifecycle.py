"""Finishing, skipping and reopening a document."""

from django.contrib.auth.models import User
from django.utils import timezone

from annexa.errors import Refusal
from annexa.models import Job, Project
from ingest.models import Document
from labeling import ranges, workflow
from labeling.annotation.drafts import Draft, editing
from labeling.annotation.edits import proposals_for
from labeling.annotation.leases import end_lease, extend_lease
from labeling.annotation.left_out import left_out_in
from labeling.annotation.sections import left_out_ranges
from labeling.models import Annotation

State = Annotation.State


def finish_document(
    project: Project, user: User | None, document: Document, confirm: ranges.RangesLike | None = None
) -> Job | None:
    """`confirm` holds the tokens that were read; by default, the annex without the sections that are left out.

    Returns the job that propagates its labels.
    """
    with editing(project, user, [document], "finish") as (draft,):
        if confirm is None:
            left_out = left_out_ranges(draft.filing, left_out_in(document))
            confirm = ranges.subtract(ranges.from_mask(draft.filing.in_annex), left_out)
        draft.work.confirm(confirm, draft.sought_type_ids, proposals_for([draft])[document.pk])
        return finish(draft, user)


def skip_document(project: Project, user: User | None, document: Document, reason: str) -> None:
    with editing(project, user, [document], "skip") as (draft,):
        skip(draft, user, reason)


def reopen_document(project: Project, user: User | None, document: Document) -> None:
    with editing(project, user, [document], "reopen") as (draft,):
        reopen(draft, user)


def finish(draft: Draft, user: User | None) -> Job | None:
    annotation = draft.annotation
    if annotation.state != State.FINISHED:
        annotation.state, annotation.finished, annotation.user = State.FINISHED, timezone.now(), user
    annotation.skip_reason = ""
    _leave_queue(draft)
    return None if annotation.blind else workflow.labels_changed(draft.document)


def skip(draft: Draft, user: User | None, reason: str) -> None:
    annotation = draft.annotation
    if not reason.strip():
        raise Refusal("Say why you are skipping this document.")
    if annotation.state != State.FINISHED:
        annotation.state, annotation.skip_reason, annotation.user = State.SKIPPED, reason.strip(), user
    elif not annotation.again_for.exists():
        raise Refusal("This document is finished. Reopen it first.")
    _leave_queue(draft)
    if draft.work.labels and not annotation.blind:
        workflow.sources_changed(draft.document.project)


def reopen(draft: Draft, user: User | None) -> None:
    annotation = draft.annotation
    if len(draft.type_ids) < len(draft.work.is_passage):
        raise Refusal("Only the person who finished this document, or a reviewer, can reopen it.")
    if annotation.state == State.FINISHED and not annotation.blind:
        workflow.labels_changed(draft.document)
    annotation.state, annotation.finished, annotation.skip_reason = State.OPEN, None, ""
    annotation.again_for.clear()
    if user:
        extend_lease(annotation, user)
    workflow.queue_changed(draft.document.project)


def _leave_queue(draft: Draft) -> None:
    draft.annotation.again_for.clear()
    end_lease(draft.annotation)
    workflow.queue_changed(draft.document.project)
