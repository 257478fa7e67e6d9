"""Annexa JSON Lines: all that is known of each document, in a form that imports again."""

from typing import Any

import orjson

from ingest.reading import PageKind
from labeling import ranges
from labeling.export.exported import ExportedDocument, ExportedType, Types
from labeling.export.formats.writer import Writer
from labeling.export.layout import Layout
from labeling.knowledge import Span, dump_known
from labeling.ranges import Ranges


class JsonLines(Writer):
    def add(self, document: ExportedDocument) -> None:
        unknown = document.unknown()
        self.count_whole(document, unknown)
        line = orjson.dumps(record_of(document, self.types, unknown), option=orjson.OPT_APPEND_NEWLINE)
        self.file(self._name).write(line)

    def finish(self) -> None:
        self.file(self._name)

    @property
    def _name(self) -> str:
        return self.folder.data_name("documents", ".jsonl")


def record_of(document: ExportedDocument, types: Types, unknown: Ranges) -> dict[str, Any]:
    reading = document.reading
    layout = Layout(reading, [(label.start, label.end) for label in document.labels])
    record = {
        "document": document.name,
        "language": document.language,
        "cluster": document.cluster,
        "subcluster": document.subcluster,
        "finished": document.finished,
        "company_id": document.company_id,
        "company_name": document.company_name,
        "year": document.year,
        "metadata": document.metadata,
        "pages": _pages(document, layout),
        "text": layout.text,
        "headings": [
            {"text": reading.text(one.start, one.end), "depth": one.depth, "page": int(reading.page[one.start])}
            for one in document.filing.headings
        ],
        "entities": [_entity(label, types[label.type_id], layout) for label in document.labels],
        "unknown": layout.offsets_of(unknown),
    }
    if document.side:
        record["side"] = document.side
    if document.audited:
        record["audit"] = True
    if document.finished:
        record["types"] = [{"label": kind.name, "passage": kind.is_passage} for kind in types.values()]
        # `unknown` alone would lose a type that was added late, and pass the machine's word off as a person's.
        implied = ranges.subtract(ranges.from_mask(document.filing.in_annex), unknown)
        if any(document.checked.get(pk, []) != implied for pk in types):
            record["checked"] = [
                {"labels": [types[pk].name for pk in group["types"]], "ranges": layout.offsets_of(group["ranges"])}
                for group in dump_known(document.checked)
            ]
    return record


def _pages(document: ExportedDocument, layout: Layout) -> list[dict[str, Any]]:
    pages = []
    kinds = document.filing.page_kinds
    for page, kind, (start, end) in zip(document.reading.pages, kinds, layout.page_offsets(), strict=True):
        pages.append({"number": page.number, "kind": kind.value, "source": page.source, "start": start, "end": end})
        if kind == PageKind.UNREADABLE:
            pages[-1] |= {"kind": PageKind.ANNEX.value, "unreadable": True}
    return pages


def _entity(label: Span, kind: ExportedType, layout: Layout) -> dict[str, Any]:
    start, end = layout.offsets(label.start, label.end)
    entity = {
        "label": kind.name,
        "text": layout.text[start:end],
        "start": start,
        "end": end,
        "boxes": [
            {"page": page, "box": [round(edge, 5) for edge in box]}
            for page, box in layout.reading.boxes(label.start, label.end)
        ],
        "source": label.source,
        "confidence": round(label.confidence, 4),
    }
    if label.accepted:
        entity["accepted"] = True
    if label.correction:
        entity["correction"] = label.correction
    if kind.is_passage:
        entity["passage"] = True
    return entity
