"""Takes documents out of a project, with their files."""

from django.db import transaction

from annexa.jobs import documents_changed
from annexa.models import Project
from ingest.intake import discard_unused_originals
from ingest.metadata.apply import match_table
from ingest.models import Document, DocumentQuerySet, lock_documents_of
from ingest.page_images import discard_images
from ingest.search import remove_from_index

_BATCH = 100


def delete_documents(project: Project, documents: DocumentQuerySet) -> int:
    """Their readings, labels and duplicates go with them. Returns how many of the given ones there were."""
    ids = list(documents.filter(project=project).order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        _delete(project, ids[start : start + _BATCH])
    match_table(project)
    return len(ids)


@transaction.atomic
def _delete(project: Project, ids: list[int]) -> None:
    lock_documents_of(project)
    documents = list(Document.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
    if readings := [document.reading for document in documents if document.reading]:
        remove_from_index(readings)
        documents_changed(project)
    discard_images(ids)
    Document.objects.filter(pk__in=ids).delete()
    discard_unused_originals(project, [document.original for document in documents])
