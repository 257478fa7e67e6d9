"""Keeps a project's metadata table, and copies its values to the documents, whichever came first."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from django.db import transaction

from annexa.jobs import enqueue
from annexa.models import Project
from ingest.metadata.matching import Named, pair_names
from ingest.metadata.table import Row
from ingest.models import Document, MetadataRow, lock_documents_of

_BATCH = 500
_NO_IDENTITY = {"company_id": "", "company_name": "", "year": None}
Item = TypeVar("Item")


def _batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def load_table(project: Project, rows: Sequence[Row]) -> None:
    """Add the rows. An earlier row for the same document keeps only the columns that this table does not fill."""
    filled = {name for row in rows for name in (*row.identity, *row.further_columns)}

    def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in old.items() if name not in filled} | new

    for batch in _batches(rows):
        with transaction.atomic():
            lock_documents_of(project)
            earlier = {row.name: row for row in project.metadata_rows.filter(name__in=[row.name for row in batch])}
            changed = []
            for name, identity, further in batch:
                if old := earlier.get(name):
                    identity, further = merged(old.identity, identity), merged(old.further_columns, further)
                if not old or (old.identity, old.further_columns) != (identity, further):
                    changed.append(MetadataRow(project=project, name=name, identity=identity, further_columns=further))
            values = ["identity", "further_columns"]
            MetadataRow.objects.bulk_create(
                changed, update_conflicts=True, unique_fields=["project", "name"], update_fields=values
            )
            _copy_to_documents(project, [earlier[row.name].document_id for row in changed if row.name in earlier])
    match_table(project)


def match_table(project: Project) -> None:
    """Give each row its document. The result depends on the rows and the documents, not on their order of arrival."""
    stored = list(project.metadata_rows.values_list("pk", "name", "document", "ambiguous"))
    if not stored:
        return
    documents = map(Named._make, project.documents.values_list("pk", "name", "sha256"))
    pairs, ambiguous = pair_names({pk: name for pk, name, _, _ in stored}, documents)
    changed = [pk for pk, _, document, unsure in stored if (document, unsure) != (pairs.get(pk), pk in ambiguous)]
    for batch in _batches(changed):
        with transaction.atomic():
            lock_documents_of(project)
            rows = list(MetadataRow.objects.filter(pk__in=batch))
            wanted = [pairs[pk] for pk in batch if pk in pairs]
            present = set(Document.objects.filter(pk__in=wanted).values_list("pk", flat=True))
            touched = present | {row.document_id for row in rows}
            MetadataRow.objects.filter(document__in=touched).update(document=None)
            for row in rows:
                row.document_id = pairs[row.pk] if pairs.get(row.pk) in present else None
                row.ambiguous = row.pk in ambiguous
            MetadataRow.objects.bulk_create(
                rows, update_conflicts=True, unique_fields=["id"], update_fields=["document", "ambiguous"]
            )
            _copy_to_documents(project, touched)


def forget_unmatched_rows(project: Project) -> int:
    return project.metadata_rows.filter(document=None).delete()[0]


def _copy_to_documents(project: Project, touched: Collection[int | None]) -> None:
    document_ids = list(filter(None, touched))
    documents = list(Document.objects.select_for_update().filter(pk__in=document_ids).order_by("pk"))
    rows = {row.document_id: row for row in MetadataRow.objects.filter(document__in=document_ids)}
    for document in documents:
        row = rows.get(document.pk, MetadataRow())
        for name, value in (_NO_IDENTITY | document.printed_identity | row.identity).items():
            setattr(document, name, value)
        document.metadata = row.further_columns
    # An upsert, since `bulk_update` takes ten times as long.
    Document.objects.bulk_create(
        documents, update_conflicts=True, unique_fields=["id"], update_fields=[*_NO_IDENTITY, "metadata"]
    )
    if any(document.state == Document.State.READ for document in documents):
        enqueue(project, "clustering.companies.trace_companies", "Tracing companies")
