"""Writes imported labels through the same path as an annotator's edits, so that they are in the history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annexa.models import Project
from ingest.models import Document
from labeling import workflow
from labeling.annotation.changes import Work
from labeling.annotation.drafts import Draft, editing
from labeling.annotation.leases import end_lease
from labeling.annotation.rows import load_work
from labeling.export.importing.merging import clear, merge
from labeling.export.importing.placing import Placed
from labeling.export.importing.records import Record
from labeling.models import Annotation, Edit
from labeling.ranges import Ranges

EDIT_KIND = "import"
Purpose, State = Annotation.Purpose, Annotation.State


@dataclass
class Line:
    number: int
    record: Record
    document_id: int
    type_names: set[str] = field(default_factory=set)
    placed: Placed = field(default_factory=Placed)
    replaces: Ranges = field(default_factory=list)  # the tokens whose labels of those types it removes


@dataclass(eq=False)
class Target:
    """An annotation, which may not exist yet, and the lines that go into it."""

    document: Document
    audit: bool
    lines: list[Line]
    work: Work
    annotation_id: int | None = None
    finished: bool = False
    edited_here: bool = False  # by anything but imports
    messages: list[tuple[list[str], list[str]]] = field(default_factory=list)  # each line's refusals and notes

    @property
    def finishes(self) -> bool:
        return not self.finished and any(line.record.finished for line in self.lines)

    def would_change(self, type_ids: Mapping[str, int], overrule: bool) -> bool:
        self.merge_into(trial := self.work.copy(), type_ids, overrule)
        return self.finishes or trial.doubted != self.work.doubted or bool(trial.change_since(self.work).type_ids)

    def merge_into(self, work: Work, type_ids: Mapping[str, int], overrule: bool) -> None:
        before = dict(work.labels)
        for line in self.lines:
            clear(work, {type_ids[name] for name in line.type_names}, line.replaces)
        self.messages = [merge(work, line.placed, type_ids, self.edited_here, overrule) for line in self.lines]
        for key, mark in work.labels.items():
            # A label that the file repeats keeps its maker and its source.
            if key in before and before[key].correction == mark.correction:
                work.labels[key] = before[key]
        if removed := len(before.keys() - work.labels.keys()):
            self.messages[0][1].append(f"labels that the file lacks were removed: {removed}")


def load_targets(targets: Sequence[Target]) -> None:
    annotations = Annotation.objects.filter(document__in=[target.document for target in targets])
    present = {(one.document_id, one.purpose): one for one in annotations}
    edits = Edit.objects.filter(annotation__in=annotations).exclude(kind=EDIT_KIND)
    edited = set(edits.values_list("annotation", flat=True).distinct())
    for target in targets:
        if annotation := present.get((target.document.pk, Purpose.AUDIT if target.audit else Purpose.CANONICAL)):
            target.annotation_id, target.edited_here = annotation.pk, annotation.pk in edited
            target.finished = annotation.state == State.FINISHED
    load_work({target.annotation_id: target.work for target in targets if target.annotation_id})


def save_targets(
    project: Project, user: User | None, targets: Sequence[Target], type_ids: Mapping[str, int], overrule: bool
) -> None:
    def fill(draft: Draft, target: Target) -> None:
        target.merge_into(draft.work, type_ids, overrule)
        annotation = draft.annotation
        if annotation.state == State.FINISHED:
            checked = (name for line in target.lines for name, tokens in line.placed.checked.items() if tokens)
            annotation.again_for.remove(*(type_ids[name] for name in checked))
        if target.finishes:
            end_lease(annotation)
            annotation.state, annotation.finished = State.FINISHED, timezone.now()
            annotation.user, annotation.skip_reason = user, ""

    if own := [target for target in targets if not target.audit]:
        with editing(project, user, [target.document for target in own], EDIT_KIND, notify=False) as drafts:
            for draft, target in zip(drafts, own, strict=True):
                fill(draft, target)
            workflow.queue_changed(project)
            workflow.sources_changed(project)
    for target in (target for target in targets if target.audit):
        document = target.document
        with transaction.atomic():
            pk = target.annotation_id
            pk = pk or document.annotations.create(purpose=Purpose.AUDIT, reading_id=document.reading_id or 0).pk
            with editing(project, None, [document], EDIT_KIND, blind_id=pk, notify=False) as (draft,):
                fill(draft, target)
