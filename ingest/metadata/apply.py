"""Keeps a project's metadata table, and copies its values to the documents, whichever came first."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from django.db import connection, transaction
from django.db.models import Count

from annexa.jobs import enqueue
from annexa.models import Project
from ingest.metadata.matching import Named, pair_names
from ingest.metadata.table import Row
from ingest.models import NO_IDENTITY, Document, MetadataRow, lock_documents_of

_BATCH = 500
Item = TypeVar("Item")


class _Place(NamedTuple):
    document: int | None
    of_duplicate: bool
    ambiguous: bool


def _batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def load_table(project: Project, rows: Sequence[Row]) -> None:
    """Add the rows. An earlier row for the same document keeps only the columns that this table does not fill."""
    histories = project.metadata_rows.values_list("tables", flat=True).distinct()
    number = 1 + max((tables[-1] for tables in histories), default=0)
    filled = {name: number for row in rows for name in (*row.identity, *row.further_columns)}
    counted = project.metadata_rows.exclude(document=None).values_list("document").annotate(count=Count("pk"))
    # Where a document has several rows, even one that comes unchanged now outranks the others.
    shared = dict(counted.filter(count__gt=1))
    values = ["identity", "further_columns", "tables", "filled_by"]

    def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in old.items() if name not in filled} | new

    for batch in _batches(rows):
        with transaction.atomic():
            lock_documents_of(project)
            named = project.metadata_rows.filter(name__in=[row.name for row in batch])
            earlier = {row.name: row for row in named.values_list("pk", "name", "document", *values, named=True)}
            loaded, touched, repeated = [], [], defaultdict(list)
            for name, identity, further in batch:
                tables, filled_by = [number], filled
                if old := earlier.get(name):
                    identity, further = merged(old.identity, identity), merged(old.further_columns, further)
                    tables, filled_by = old.tables + tables, old.filled_by | filled
                    if (old.identity, old.further_columns) == (identity, further) and old.document not in shared:
                        repeated[tuple(tables), tuple(filled_by.items())].append(old.pk)
                        continue
                    touched.append(old.document)
                fields = dict(zip(values, (identity, further, tables, filled_by), strict=True))
                loaded.append(MetadataRow(project_id=project.pk, name=name, **fields))
            for (numbers, columns), ids in repeated.items():
                MetadataRow.objects.filter(pk__in=ids).update(tables=numbers, filled_by=dict(columns))
            MetadataRow.objects.bulk_create(
                loaded, update_conflicts=True, unique_fields=["project", "name"], update_fields=values
            )
            _copy_to_documents(project, touched)
    match_table(project)


def match_table(project: Project) -> None:
    """Give each row its document. The result depends on the rows and the documents, not on which came first."""
    places = _changed_places(project)
    for batch in _batches(list(places)):
        with transaction.atomic():
            lock_documents_of(project)
            wanted = [places[pk].document or 0 for pk in batch]
            present = set(Document.objects.filter(pk__in=wanted).values_list("pk", flat=True))
            touched = present | set(MetadataRow.objects.filter(pk__in=batch).values_list("document", flat=True))
            placed = [(places[pk], pk) for pk in batch]
            # In SQL, since an upsert would read and write each row's JSON for nothing.
            with connection.cursor() as cursor:
                cursor.executemany(
                    "UPDATE ingest_metadatarow SET document_id = %s, of_duplicate = %s, ambiguous = %s WHERE id = %s",
                    [(document if document in present else None, *flags, pk) for (document, *flags), pk in placed],
                )
            _copy_to_documents(project, touched)


def _changed_places(project: Project) -> dict[int, _Place]:
    stored = list(project.metadata_rows.values_list("pk", "name", "tables", *_Place._fields))
    if not stored:
        return {}
    documents = list(project.documents.values_list("pk", "name", "sha256", "same_as", "state"))
    same_as: dict[int, int] = {pk: first for pk, _, _, first, _ in documents if first}
    pairs, ambiguous = pair_names(
        {pk: name for pk, name, *_ in stored},
        (Named(pk, name, sha256) for pk, name, sha256, _, _ in documents),
        tables={pk: tables for pk, _, tables, *_ in stored},
        same_as=same_as,
        refused=[pk for pk, *_, state in documents if state == Document.State.REFUSED],
    )
    changed = {}
    for pk, _, _, *old in stored:
        named = pairs.get(pk, 0)
        if (place := _Place(same_as.get(named, named) or None, named in same_as, pk in ambiguous)) != tuple(old):
            changed[pk] = place
    return changed


def forget_unmatched_rows(project: Project) -> int:
    return project.metadata_rows.filter(document=None).delete()[0]


def _combined(rows: Sequence[MetadataRow]) -> tuple[dict[str, Any], dict[str, str]]:
    """A duplicate's rows give what the document's own leave empty."""
    identity, further = _latest([row for row in rows if not row.of_duplicate])
    spare_identity, spare_further = _latest([row for row in rows if row.of_duplicate])
    return spare_identity | identity, spare_further | further


def _latest(rows: Sequence[MetadataRow]) -> tuple[dict[str, Any], dict[str, str]]:
    """Each column as the last table to fill it has it."""
    if len(rows) == 1:
        return rows[0].identity, rows[0].further_columns
    said = [(column, row) for row in rows for column in row.filled_by]
    said.sort(key=lambda each: (each[1].filled_by[each[0]], -each[1].pk))
    deciding = dict(said).items()
    return (
        {column: row.identity[column] for column, row in deciding if column in row.identity},
        {column: row.further_columns[column] for column, row in deciding if column in row.further_columns},
    )


def _copy_to_documents(project: Project, touched: Collection[int | None]) -> None:
    document_ids = list(filter(None, touched))
    documents = list(Document.objects.select_for_update().filter(pk__in=document_ids).order_by("pk"))
    rows = defaultdict(list)
    for row in MetadataRow.objects.filter(document__in=document_ids):
        rows[row.document_id].append(row)
    for document in documents:
        document.given_identity, document.metadata = _combined(rows[document.pk])
        document.settle_identity()
    # An upsert, since `bulk_update` takes ten times as long.
    fields = [*NO_IDENTITY, "given_identity", "metadata"]
    Document.objects.bulk_create(documents, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    if any(document.state == Document.State.READ for document in documents):
        enqueue(project, "clustering.companies.trace_companies", "Tracing companies")
