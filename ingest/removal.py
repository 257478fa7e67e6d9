"""Takes documents out of a project, with their files."""

import time
from collections.abc import Iterable

from django.core.files.storage import default_storage
from django.db import transaction

from annexa.jobs import documents_changed
from annexa.models import Project
from ingest.metadata.apply import match_table
from ingest.models import Document, DocumentQuerySet, lock_documents_of
from ingest.page_images import discard_images
from ingest.search import index_entries, remove_from_index

_BATCH = 100
# SQLite has no queue for its lock: those who wait get it only if they find it free.
_PAUSE_SECONDS = 0.03


def delete_documents(project: Project, documents: DocumentQuerySet) -> int:
    """Their readings, labels and duplicates go with them. Returns how many of the given ones there were."""
    ids = list(documents.filter(project=project).order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        _delete(project, ids[start : start + _BATCH])
    match_table(project)
    return len(ids)


def empty_project(project: Project) -> None:
    """Before it is deleted. In batches, so that people in other projects can go on saving."""
    while batch := dict(project.documents.order_by("pk").values_list("pk", "reading")[:_BATCH]):
        entries = index_entries(batch.values())
        with transaction.atomic():
            lock_documents_of(project)
            documents = Document.objects.filter(pk__in=batch)
            remove_from_index(list(documents.exclude(reading=None).values_list("reading", flat=True)), entries)
            documents.delete()
        time.sleep(_PAUSE_SECONDS)


def _delete(project: Project, ids: list[int]) -> None:
    entries = index_entries(Document.objects.filter(pk__in=ids).values_list("reading", flat=True))
    with transaction.atomic():
        lock_documents_of(project)
        documents = list(Document.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
        if readings := [document.reading_id for document in documents if document.reading_id]:
            remove_from_index(readings, entries)
            documents_changed(project)
        discard_images(ids)
        Document.objects.filter(pk__in=ids).delete()
        _discard_unused_originals(project, [document.original for document in documents])


def _discard_unused_originals(project: Project, originals: Iterable[str]) -> None:
    """Once the transaction has been committed, remove those of the files to which no document refers."""

    def discard() -> None:
        for original in set(originals) - {""}:
            if not project.documents.filter(sha256=original.rpartition("/")[2], original=original).exists():
                default_storage.delete(original)

    transaction.on_commit(discard)
