"""Page images and originals. The API serves them through the same views."""

from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from annexa.access import get_project
from annexa.errors import Refusal
from ingest.originals import ORIGINAL_GONE

if TYPE_CHECKING:
    from ingest.reading import Box

_SMALLEST_BOX = 0.001


def _width(text: str) -> int | None:
    if text and not (text.isascii() and text.isdigit() and len(text) < 7):
        raise Refusal("The width is a whole number of pixels.")
    return int(text) if text else None


def _box(text: str) -> "Box | None":
    if not text:
        return None
    try:
        x0, top, x1, bottom = (min(max(float(edge), 0), 1) for edge in text.split(","))
        if x1 - x0 >= _SMALLEST_BOX and bottom - top >= _SMALLEST_BOX:
            return round(x0, 4), round(top, 4), round(x1, 4), round(bottom, 4)
    except ValueError:
        pass
    raise Refusal("A box is x0,top,x1,bottom, in fractions of the page.")


@require_safe
def page_image(request: HttpRequest, project_id: int, document_id: int, number: int) -> HttpResponseBase:
    from ingest.page_images import CONTENT_TYPE, image_of

    document = get_object_or_404(get_project(request, project_id).documents.read(), pk=document_id)
    if not 1 <= number <= document.page_count:
        raise Http404("The document has no such page.")
    width, box = _width(request.GET.get("width", "")), _box(request.GET.get("box", ""))
    # Reading a page again can turn it, so an image lasts only as long as its reading.
    etag = f'"{document.sha256[:16]}-{document.reading_id}"'
    response = get_conditional_response(request, etag) or HttpResponse(
        image_of(document, number, width, box), content_type=CONTENT_TYPE
    )
    lasting = request.GET.get("v") == str(document.reading_id)
    response["ETag"] = etag
    response["Cache-Control"] = "private, max-age=86400, immutable" if lasting else "private, no-cache"
    return response


@require_safe
def original(request: HttpRequest, project_id: int, document_id: int) -> HttpResponseBase:
    """Never shown in the page: a PDF can hold scripts."""
    document = get_object_or_404(get_project(request, project_id).documents.exclude(original=""), pk=document_id)
    try:
        file = default_storage.open(document.original)
    except FileNotFoundError as error:
        raise Refusal(ORIGINAL_GONE) from error
    name = PurePosixPath(document.name).name
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")
