"""Page images with boxes drawn over them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from django.urls import reverse

from clustering.features import COVER_TOKENS
from ingest.models import Document, with_filings
from ingest.reading import Box, Filing, PageKind


class Sheet(NamedTuple):
    number: int
    url: str  # wants a width
    width: int
    height: int
    marks: list[tuple[str, str]]  # a class, and an SVG path in fractions of the page


def annex_pages(page_kinds: Sequence[str]) -> list[int]:
    """All pages, where there is no annex."""
    numbers = [number for number, kind in enumerate(page_kinds, 1) if kind == PageKind.ANNEX]
    return numbers or list(range(1, len(page_kinds) + 1))


def full_pages(filing: Filing) -> list[int]:
    """Covers say little of a template."""
    numbers, tokens = (
        annex_pages(filing.page_kinds),
        np.bincount(filing.reading.page, minlength=len(filing.page_kinds) + 1),
    )
    return [number for number in numbers if tokens[number] >= COVER_TOKENS] or numbers


def image_url(document: Document, number: int) -> str:
    return f"{reverse('page-image', args=[document.project_id, document.pk, number])}?v={document.reading_id}"


def _path(boxes: Iterable[Box]) -> str:
    return "".join(f"M{x0:.4f} {top:.4f}H{x1:.4f}V{bottom:.4f}H{x0:.4f}z" for x0, top, x1, bottom in boxes)


def sheets_of(
    document: Document, filing: Filing, numbers: Iterable[int], marked: dict[str, Sequence[tuple[int, int]]]
) -> list[Sheet]:
    """`marked` has token ranges, by the class to draw them in."""
    reading = filing.reading
    boxes = {name: [box for span in spans for box in reading.boxes(*span)] for name, spans in marked.items()}
    return [
        Sheet(
            page.number,
            image_url(document, page.number),
            round(page.width),
            round(page.height),
            [(name, _path(box for number, box in found if number == page.number)) for name, found in boxes.items()],
        )
        for page in (reading.pages[number - 1] for number in numbers)
    ]


def with_thumbnails(document_ids: Sequence[int]) -> dict[int, tuple[Document, str]]:
    """Each document with the address of a page to show it by."""
    documents = with_filings(Document.objects.filter(pk__in=document_ids))
    return {document.pk: (document, image_url(document, full_pages(filing)[0])) for document, filing in documents}
