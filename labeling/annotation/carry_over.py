"""Moves people's work to a document's new reading."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F, Q

from annexa.models import Project
from ingest.models import StoredReading
from labeling.annotation.changes import Work
from labeling.annotation.relocation import boxes_on, relocate
from labeling.annotation.rows import load_work, write_changes
from labeling.knowledge import dump_known
from labeling.lookup import passage_flags
from labeling.models import Annotation, StrayLabel


def carry_labels_over(project: Project, document_ids: Collection[int] | None = None) -> int:
    """Returns the number of labels that found no place, and now wait for a reviewer."""
    stale = Annotation.objects.filter(document__project=project, document__reading__isnull=False)
    if document_ids is not None:
        stale = stale.filter(document__in=document_ids)
    rows = stale.exclude(reading=F("document__reading")).values_list("pk", "revision", "reading", "document__reading")
    return sum(_carry(project, *row) for row in list(rows))


def _carry(project: Project, pk: int, revision: int, old_id: int, new_id: int) -> int:
    old, new = (StoredReading.objects.get(pk=each).filing().reading for each in (old_id, new_id))
    work = Work(passage_flags(project), old.text)
    load_work({pk: work})
    moved, strays = relocate(work, old, new)
    with transaction.atomic():
        # Another process may have got here first, or merged types meanwhile; the next edit or run looks again.
        annotation = Annotation.objects.select_for_update().filter(pk=pk, revision=revision).first()
        if not annotation:
            return 0
        annotation.labels.all().delete()
        annotation.rejections.all().delete()
        write_changes([(annotation, moved, moved.change_since(Work(work.is_passage, new.text)))], None)
        StrayLabel.objects.bulk_create(
            StrayLabel(
                annotation=annotation,
                entity_type_id=mark.type_id,
                text=old.text(mark.start, mark.end),
                correction=mark.correction,
                boxes=boxes_on(old, new, mark.start, mark.end),
                made_by_id=mark.made_by_id,
            )
            for mark in strays
        )
        # Their indices are the old reading's. The next pass finds them again.
        project.slot_conflicts.filter(
            Q(document=annotation.document_id) | Q(other_document=annotation.document_id)
        ).delete()
        annotation.reading_id, annotation.checked, annotation.doubted = new_id, dump_known(moved.checked), moved.doubted
        annotation.revision += 1
        annotation.save()
    return len(strays)
