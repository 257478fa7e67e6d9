"""Writes readings to the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from ingest.models import Document, StoredReading
from ingest.reading import Filing


@dataclass(frozen=True)
class PackedFiling:
    """All that is stored of a filing, worked out beforehand so that the transaction only writes."""

    reading_fields: dict[str, Any]
    document_fields: dict[str, Any]


def pack_filing(filing: Filing) -> PackedFiling:
    reading = filing.reading
    confidence = reading.confidence[filing.in_annex]
    return PackedFiling(
        {
            "packed": reading.pack(),
            "page_kinds": [str(kind) for kind in filing.page_kinds],
            "headings": [heading.as_row() for heading in filing.headings],
        },
        {
            "language": filing.language,
            "page_count": len(reading.pages),
            "scanned_pages": sum(page.source == "ocr" for page in reading.pages),
            "annex_tokens": len(confidence),
            "quality": float(confidence.mean()) / 100 if len(confidence) else 1.0,
        },
    )


@transaction.atomic
def store_first_readings(batch: Sequence[tuple[Document, PackedFiling]]) -> None:
    """Give saved documents their first reading."""
    readings = [StoredReading(document=document, **packed.reading_fields) for document, packed in batch]
    StoredReading.objects.bulk_create(readings)
    for (document, packed), reading in zip(batch, readings, strict=True):
        changes = packed.document_fields | {"reading": reading, "state": Document.State.READ, "revision": 1}
        for name, value in changes.items():
            setattr(document, name, value)
        document.save(update_fields=list(changes))
