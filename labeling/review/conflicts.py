"""The slots on which finished documents disagree, and a reviewer's ways to end that."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from annexa.errors import Refusal
from annexa.models import Project
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.lookup import canonical_annotations
from labeling.models import Annotation, Dismissal, Label, SlotConflict


def open_conflicts(project: Project) -> QuerySet[SlotConflict]:
    """Without those that were dismissed, mended or read again since propagation found them."""
    labels = Label.objects.filter(annotation__purpose=Annotation.Purpose.CANONICAL)
    first = labels.filter(
        annotation__document=OuterRef("document"),
        entity_type=OuterRef("entity_type"),
        start=OuterRef("start"),
        end=OuterRef("end"),
    )
    there = labels.filter(
        annotation__document=OuterRef("other_document"),
        start__lt=OuterRef("other_end"),
        end__gt=OuterRef("other_start"),
    )
    still_unlabelled = Q(other_entity_type=None) & ~Exists(there.filter(entity_type=OuterRef("entity_type")))
    still_otherwise = Exists(there.filter(entity_type=OuterRef("other_entity_type")))
    dismissed = Dismissal.objects.filter(
        slot=OuterRef("slot"), document=OuterRef("document"), other_document=OuterRef("other_document")
    )
    conflicts = project.slot_conflicts.filter(Exists(first), still_unlabelled | still_otherwise, ~Exists(dismissed))
    current = canonical_annotations().filter(document__project=project).values("document")
    conflicts = conflicts.filter(document__in=current, other_document__in=current)
    return conflicts.order_by("entity_type", "slot", "document", "other_document")


def follow_side(project: Project, user: User, conflict: SlotConflict, first_is_right: bool) -> str:
    """Label the one document as the other is labelled. Returns the edit's uid."""
    type_id, other_type_id = conflict.entity_type_id, conflict.other_entity_type_id
    if type_id == other_type_id:
        raise Refusal("The two differ only in where the label ends. Open the one that is wrong to mend it.")
    here = conflict.document_id, type_id, conflict.start, conflict.end
    there = conflict.other_document_id, other_type_id or type_id, conflict.other_start, conflict.other_end
    if first_is_right:
        operation = Operation("move", *there, type_id) if other_type_id else Operation("add", *there)
    else:
        operation = Operation("move", *here, other_type_id) if other_type_id else Operation("remove", *here)
    return edit_documents(project, user, [operation])


def dismiss(user: User, conflict: SlotConflict) -> Dismissal:
    return Dismissal.objects.get_or_create(
        slot=conflict.slot,
        document_id=conflict.document_id,
        other_document_id=conflict.other_document_id,
        defaults={"made_by": user},
    )[0]
