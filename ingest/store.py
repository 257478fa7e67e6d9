"""Writes readings to the database."""

import zlib
from collections.abc import Sequence

from django.db import transaction

from annexa.errors import Conflict
from annexa.jobs import documents_changed
from ingest.models import NO_IDENTITY, Document, StoredReading
from ingest.packing import PackedFiling
from ingest.search import add_to_index, index_entries, remove_from_index

_LAYERS = ("page_kinds", "headings")


@transaction.atomic
def store_first_readings(batch: Sequence[tuple[Document, PackedFiling]]) -> None:
    """Give saved documents their first reading, unless they have been read, replaced or deleted meanwhile."""
    found = Document.objects.select_for_update().order_by("pk").in_bulk([document.pk for document, _ in batch])
    waiting = {(each.pk, each.sha256) for each in found.values() if each.state == Document.State.WAITING}
    batch = [(document, packed) for document, packed in batch if (document.pk, document.sha256) in waiting]
    readings = [StoredReading(document=document, **packed.reading_fields) for document, packed in batch]
    # Each size of batch is a statement of its own, which SQLite keeps cached with the last blobs bound to it.
    StoredReading.objects.bulk_create(readings, batch_size=10)
    add_to_index([(reading.pk, packed.searchable) for (_, packed), reading in zip(batch, readings, strict=True)])
    for (document, packed), reading in zip(batch, readings, strict=True):
        # Before a reading, all that is known of the company has been given.
        given = {name: value for name in NO_IDENTITY if (value := getattr(found[document.pk], name))}
        first = {"reading": reading, "state": Document.State.READ, "revision": 1}
        _change(document, packed.document_fields | {"given_identity": given} | first)


def store_revision(document: Document, packed: PackedFiling) -> None:
    """Store what was made of the document as it was loaded: new layers, or with other tokens a new reading."""
    conflict = Conflict(f"{document.name} has just been changed by someone else. Look at it again.")
    if not (reading := StoredReading.objects.filter(pk=document.reading_id or 0).first()):
        raise conflict
    replaced = zlib.decompress(reading.packed) != zlib.decompress(packed.reading_fields["packed"])
    entries = index_entries([reading.pk] if replaced else [])
    with transaction.atomic():
        current = Document.objects.select_for_update().filter(pk=document.pk, revision=document.revision).first()
        if not current:
            raise conflict
        if replaced:
            remove_from_index([reading.pk], entries)
            version = reading.version + 1
            reading = StoredReading.objects.create(document=document, version=version, **packed.reading_fields)
            add_to_index([(reading.pk, packed.searchable)])
        else:
            layers = {name: packed.reading_fields[name] for name in _LAYERS}
            if all(getattr(reading, name) == layer for name, layer in layers.items()):
                return
            StoredReading.objects.filter(pk=reading.pk).update(**layers)
        # A header that this reading cannot make out still says what an earlier one found.
        printed = current.printed_identity | packed.document_fields["printed_identity"]
        identities = {"printed_identity": printed, "given_identity": current.given_identity}
        _change(document, packed.document_fields | identities | {"reading": reading, "revision": document.revision + 1})
        documents_changed(document.project)


def _change(document: Document, changes: dict[str, object]) -> None:
    for name, value in changes.items():
        setattr(document, name, value)
    document.settle_identity()
    document.save(update_fields=[*changes, *NO_IDENTITY])
