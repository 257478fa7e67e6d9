"""Loads the documents that a review screen shows pieces of."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse

from annexa.models import Project
from ingest.models import Document, with_filings
from labeling.review.crops import Crop, Quote, crop_around, quote_around

_CROP_PIXELS = 560


@dataclass(frozen=True)
class Excerpt:
    document: Document
    quote: Quote
    crop: Crop
    image_url: str
    workspace_url: str


class Excerpts:
    def __init__(self, project: Project, document_ids: Iterable[int | None], back: str) -> None:
        """`back` is where the workspace returns to."""
        documents = project.documents.filter(pk__in={pk for pk in document_ids if pk})
        self._loaded = {document.pk: (document, filing.reading) for document, filing in with_filings(documents)}
        self._project_id, self._back = project.pk, back

    def of(self, document_id: int | None, start: int | None, end: int | None) -> Excerpt | None:
        """None where the document has been deleted or read again since the range was stored."""
        if document_id not in self._loaded or start is None or end is None:
            return None
        document, reading = self._loaded[document_id]
        if not reading.can_label(start, end):
            return None
        crop = crop_around(reading, start, end)
        image = reverse("page-image", args=[self._project_id, document.pk, crop.page])
        strip = urlencode({"box": ",".join(map(str, crop.box)), "width": _CROP_PIXELS, "v": document.reading_id})
        workspace = reverse("workspace", args=[self._project_id, document.pk])
        return Excerpt(
            document,
            quote_around(reading, start, end),
            crop,
            f"{image}?{strip}",
            f"{workspace}?{urlencode({'at': f'{start}-{end}', 'back': self._back})}",
        )
