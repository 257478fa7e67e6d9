"""The one path by which people's work is loaded, guarded and saved."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from annexa.errors import Conflict, Refusal
from annexa.models import Project
from ingest.models import Document, with_filings
from ingest.reading import Filing
from labeling import workflow
from labeling.annotation.carry_over import carry_labels_over
from labeling.annotation.changes import Change, Work
from labeling.annotation.rights import editable_types, is_reviewer
from labeling.annotation.rows import load_work, write_changes
from labeling.knowledge import dump_known
from labeling.lookup import passage_flags
from labeling.models import Annotation, Edit
from labeling.selection.passages import note_read_passages

# Beyond this, one pass over the project costs less than a pass over each document's cluster.
_MOST_DOCUMENTS_PROPAGATED_AT_ONCE = 3


@dataclass(frozen=True)
class Draft:
    """An annotation while an edit is being made. What is done to `work` and `annotation` is saved."""

    document: Document
    filing: Filing
    annotation: Annotation
    work: Work
    type_ids: Collection[int]  # those that this person may change

    @property
    def sought_type_ids(self) -> Collection[int]:
        """Whoever reads a document that was queued again looks for its new types alone."""
        return list(self.annotation.again_for.values_list("pk", flat=True)) or self.type_ids


def new_uid() -> str:
    return uuid4().hex


@contextmanager
def editing(
    project: Project,
    user: User | None,
    documents: Sequence[Document],
    kind: str,
    uid: str | None = None,
    *,
    blind_id: int | None = None,
    notify: bool = True,
) -> Iterator[list[Draft]]:
    """Saves all the drafts or none, and gives none for a `uid` that has been saved already."""
    uid = uid or new_uid()
    if len(uid) > 64:
        raise Refusal("An edit's id may have at most 64 characters.")
    filings = _filings_of(documents)
    for document in documents:
        if document.pk not in filings or document.project_id != project.pk:
            raise Refusal(f"{document.name} has not been read, so it cannot be labelled.")
    carry_labels_over(project, list(filings))
    with transaction.atomic():
        annotations = _lock(documents, blind_id)
        earlier = Edit.objects.filter(uid=uid, annotation__document__project=project)
        if edited := set(earlier.values_list("annotation", flat=True)):
            if not {annotation.pk for annotation in annotations.values()} >= edited:
                raise Conflict("An edit of another document has that id. Give each edit an id of its own.")
            yield []
            return
        is_passage, reviewer = passage_flags(project), is_reviewer(user, project)
        drafts = []
        for document in documents:
            annotation, filing = annotations[document.pk], filings[document.pk]
            if annotation.reading_id != document.reading_id:
                raise Conflict(f"{document.name} has just been read again. Reload the page.")
            type_ids = editable_types(annotation, user, reviewer, is_passage)
            drafts.append(Draft(document, filing, annotation, Work(is_passage, filing.reading.text), type_ids))
        load_work({draft.annotation.pk: draft.work for draft in drafts})
        before = [draft.work.copy() for draft in drafts]
        yield drafts
        changes = [draft.work.change_since(work) for draft, work in zip(drafts, before, strict=True)]
        _save(list(zip(drafts, changes, strict=True)), user, kind, uid)
        if notify:
            _notify(project, [draft for draft, change in zip(drafts, changes, strict=True) if _matters(draft, change)])


def _filings_of(documents: Sequence[Document]) -> dict[int, Filing]:
    if len(documents) == 1 and (only := documents[0]).reading_id:
        return {only.pk: _recent_filing(only, only.added, only.reading_id, only.revision)}
    return {document.pk: filing for document, filing in with_filings(documents)}


@lru_cache(maxsize=32)
def _recent_filing(document: Document, *version: object) -> Filing:
    """Edits come one after another, and unpacking a long filing costs more than saving one."""
    return document.filing()


def _lock(documents: Sequence[Document], blind_id: int | None) -> dict[int, Annotation]:
    rows = Annotation.objects.select_for_update().filter(document__in=documents).order_by("pk")
    if blind_id:
        blind = rows.filter(pk=blind_id).exclude(purpose=Annotation.Purpose.CANONICAL).first()
        if not blind:
            raise Refusal("This blind annotation has been withdrawn.")
        return {blind.document_id: blind}
    rows = rows.filter(purpose=Annotation.Purpose.CANONICAL)
    found = {annotation.document_id: annotation for annotation in rows}
    missing = [Annotation(document=each, reading_id=each.reading_id) for each in documents if each.pk not in found]
    if missing:
        Annotation.objects.bulk_create(missing, ignore_conflicts=True)
        found = {annotation.document_id: annotation for annotation in rows.all()}
    return found


def _save(edited: Sequence[tuple[Draft, Change]], user: User | None, kind: str, uid: str) -> None:
    for draft, change in edited:
        _check(draft, change)
        draft.annotation.checked, draft.annotation.doubted = dump_known(draft.work.checked), draft.work.doubted
        draft.annotation.revision += 1
        draft.annotation.save()
        if (change.checked or change.unchecked) and not draft.annotation.blind:
            note_read_passages(draft.annotation, draft.work)
    write_changes([(draft.annotation, draft.work, change) for draft, change in edited], user)
    Edit.objects.bulk_create(
        Edit(
            annotation=draft.annotation,
            reading_id=draft.annotation.reading_id,
            uid=uid,
            kind=kind,
            change=change.dump(),
            user=user,
        )
        for draft, change in edited
    )


def _check(draft: Draft, change: Change) -> None:
    reading = draft.filing.reading
    if not change.type_ids <= set(draft.type_ids):
        raise Refusal("This document is open again for its new entity types only.")
    for _, start, end in [*(mark.key for mark in change.added), *change.rejected]:
        if not reading.can_label(start, end):
            raise Refusal(
                f"Tokens {start} to {end} of {draft.document.name} cannot hold a label. "
                "A label lies in the body, or in one running header or footer."
            )
    if any(found[0][0] < 0 or found[-1][1] > len(reading) for found in change.checked.values()):
        raise Refusal(f"{draft.document.name} has only {len(reading)} tokens.")


def _matters(draft: Draft, change: Change) -> bool:
    """New labels in a document that someone is still working on can wait for its finish."""
    under_way = draft.annotation.state == Annotation.State.OPEN and draft.annotation.holder_id
    return bool((replace(change, added=()) if under_way else change).type_ids)


def _notify(project: Project, changed: Sequence[Draft]) -> None:
    canonical = [draft for draft in changed if not draft.annotation.blind]
    sources = [draft.document for draft in canonical if draft.annotation.state == Annotation.State.FINISHED]
    if len(sources) <= _MOST_DOCUMENTS_PROPAGATED_AT_ONCE:
        for document in sources:
            workflow.labels_changed(document)
    if canonical:
        workflow.sources_changed(project)
