"""Moves people's work between `Work` and its rows, with the same few queries for any number of annotations."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User

from ingest.models import Document
from labeling import ranges
from labeling.annotation.changes import Change, Mark, Work
from labeling.knowledge import Key, load_known
from labeling.models import Annotation, Label, Rejection

_KEY = ("entity_type", "start", "end")


def load_work(works: Mapping[int, Work]) -> None:
    """Fills in each empty `Work` from the annotation with that id."""
    details = ("accepted", "confidence", "source_document", "correction", "made_by")
    for pk, *row in Label.objects.filter(annotation__in=works).values_list("annotation", *_KEY, *details):
        mark = Mark(*row)
        works[pk].labels[mark.key] = mark
    for pk, *key in Rejection.objects.filter(annotation__in=works).values_list("annotation", *_KEY):
        works[pk].rejections.add(tuple(key))
    for pk, checked, doubted in Annotation.objects.filter(pk__in=works).values_list("pk", "checked", "doubted"):
        works[pk].checked, works[pk].doubted = load_known(checked), ranges.union(doubted)


def write_changes(changes: Sequence[tuple[Annotation, Work, Change]], user: User | None) -> None:
    """Labels that do not say who made them are this user's."""
    _delete(Label, {(each.pk, mark.key) for each, _, change in changes for mark in change.removed})
    _delete(Rejection, {(each.pk, key) for each, _, change in changes for key in change.unrejected})
    added = [(annotation, work, mark) for annotation, work, change in changes for mark in change.added]
    # A source may have been deleted since its label was shown, and must never be another project's.
    named = Document.objects.filter(pk__in={pk for *_, mark in added if (pk := mark.source_document_id)})
    sources = set(named.filter(project__documents=changes[0][0].document_id).values_list("pk", flat=True))
    Label.objects.bulk_create(
        Label(
            annotation=annotation,
            entity_type_id=mark.type_id,
            start=mark.start,
            end=mark.end,
            text=work.text(mark.start, mark.end),
            correction=mark.correction,
            made_by_id=mark.made_by_id or (user.pk if user else None),
            accepted=mark.accepted,
            confidence=mark.confidence,
            source_document_id=mark.source_document_id if mark.source_document_id in sources else None,
        )
        for annotation, work, mark in added
    )
    Rejection.objects.bulk_create(
        Rejection(annotation=annotation, entity_type_id=type_id, start=start, end=end, made_by=user)
        for annotation, _, change in changes
        for type_id, start, end in change.rejected
    )


def _delete(model: type[Label] | type[Rejection], gone: set[tuple[int, Key]]) -> None:
    rows = model.objects.filter(annotation__in={pk for pk, _ in gone}).values_list("pk", "annotation", *_KEY)
    model.objects.filter(pk__in=[pk for pk, annotation, *key in rows if (annotation, tuple(key)) in gone]).delete()
