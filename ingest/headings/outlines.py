"""Headings as plain entries: from a filing or a PDF's bookmarks, to FinTOC's JSON or a bookmarked PDF."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdf import PdfWriter
from pypdf.generic import Fit, IndirectObject

from annexa.errors import Refusal
from ingest.readers.files import is_pdf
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
    if not is_pdf(source):
        raise Refusal("No copy with bookmarks was written, since it is an image and not a PDF.")
    try:
        copy = _with_bookmarks(source, filing)
    except Exception as error:  # on a damaged file, pypdf raises any of the built-in errors
        raise Refusal(f"No copy with bookmarks was written, since the PDF is damaged ({error}).") from error
    target.write_bytes(copy.getbuffer())


def _with_bookmarks(source: Path, filing: Filing) -> BytesIO:
    writer = PdfWriter(clone_from=source)
    if len(writer.pages) != len(filing.reading.pages):
        raise ValueError("its pages cannot all be copied")
    writer.root_object.pop("/Outlines", None)
    parents: list[IndirectObject] = []
    for heading, entry in zip(filing.headings, outline_of(filing), strict=True):
        page, fit = writer.pages[entry.page - 1], Fit.fit()
        if not (page.rotation or filing.reading.pages[entry.page - 1].turn):
            down = max(float(filing.reading.box[heading.start, 1]) - 0.01, 0)
            # A box may name its corners in either order.
            fit = Fit.xyz(top=max(page.cropbox.top, page.cropbox.bottom) - down * abs(page.cropbox.height))
        del parents[entry.depth - 1 :]
        parent = parents[-1] if parents else None
        parents.append(writer.add_outline_item(title=entry.text, page_number=entry.page - 1, parent=parent, fit=fit))
    writer.page_mode = "/UseOutlines"
    writer.write(copy := BytesIO())
    return copy
