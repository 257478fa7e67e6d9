"""Works out all that is stored of a filing. It runs in the reading processes, so that the transaction only writes."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from ingest.readers.identity import identify
from ingest.reading import Filing
from ingest.search_terms import searchable_text

# By name, since they belong to later stages. Here the tokens are at hand, and every core is at work.
_DERIVED = {"features": "clustering.features:pack_features", "wording": "labeling.selection.phrases:pack_wording"}


@dataclass(frozen=True)
class PackedFiling:
    reading_fields: dict[str, Any]
    document_fields: dict[str, Any]
    searchable: str


def pack_filing(filing: Filing) -> PackedFiling:
    reading = filing.reading
    confidence = reading.confidence[filing.in_annex]
    return PackedFiling(
        {
            "packed": reading.pack(),
            "page_kinds": [str(kind) for kind in filing.page_kinds],
            "headings": [heading.as_row() for heading in filing.headings],
            **{column: resolve_name(function)(filing) for column, function in _DERIVED.items()},
        },
        {
            "language": filing.language,
            "page_count": len(reading.pages),
            "scanned_pages": sum(page.source == "ocr" for page in reading.pages),
            "annex_tokens": len(confidence),
            "quality": float(confidence.mean()) / 100 if len(confidence) else 1.0,
            "printed_identity": {name: value for name, value in identify(filing)._asdict().items() if value},
        },
        searchable_text(reading),
    )
