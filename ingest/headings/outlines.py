"""Headings as plain entries: from a filing or a PDF's bookmarks, to FinTOC's JSON or a bookmarked PDF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdf import PdfWriter
from pypdf.generic import Fit, IndirectObject

from ingest.reading import Filing


class Entry(NamedTuple):
    text: str
    depth: int
    page: int


def outline_of(filing: Filing) -> list[Entry]:
    reading = filing.reading
    return [Entry(reading.text(h.start, h.end), h.depth, int(reading.page[h.start])) for h in filing.headings]


def read_bookmarks(path: Path) -> list[Entry]:
    with pypdfium2.PdfDocument(path) as document:
        marks = [(mark, target.get_index()) for mark in document.get_toc() if (target := mark.get_dest())]
        return [Entry(mark.get_title(), mark.level + 1, index + 1) for mark, index in marks if index is not None]


def as_fintoc(outline: Sequence[Entry]) -> list[dict[str, Any]]:
    return [{"id": number} | entry._asdict() for number, entry in enumerate(outline, 1)]


def write_bookmarked(source: Path, filing: Filing, target: Path) -> None:
    """Copy a PDF with the headings in place of any bookmarks that it had."""
    writer = PdfWriter(clone_from=source)
    writer.root_object.pop("/Outlines", None)
    parents: list[IndirectObject] = []
    for heading, entry in zip(filing.headings, outline_of(filing), strict=True):
        page, fit = writer.pages[entry.page - 1], Fit.fit()
        if not (page.rotation or filing.reading.pages[entry.page - 1].turn):
            down = max(float(filing.reading.box[heading.start, 1]) - 0.01, 0)
            fit = Fit.xyz(top=page.cropbox.top - down * page.cropbox.height)
        del parents[entry.depth - 1 :]
        parent = parents[-1] if parents else None
        parents.append(writer.add_outline_item(title=entry.text, page_number=entry.page - 1, parent=parent, fit=fit))
    writer.page_mode = "/UseOutlines"
    writer.write(target)
