"""Page images, rendered when first asked for and kept in a cache of bounded size."""

import io
import math
from collections.abc import Collection, Iterable
from contextlib import suppress

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from PIL import Image

from ingest.models import Document, PageImage
from ingest.originals import on_this_machine
from ingest.plain_page import draw_page
from ingest.readers.crop import page_crop
from ingest.readers.render import page_image
from ingest.reading import Box

WIDTHS = (240, 800, 1200, 1600, 2400, 3200)
DEFAULT_WIDTH = 1200
CONTENT_TYPE = "image/jpeg"
_WIDEST_PAGE_FOR_A_CROP = 2400
_EVICTED_AT_ONCE = 200
# A crop is a few kilobytes, but counts as this much, which bounds the number of files too.
_LEAST_SIZE = 50_000


def image_of(document: Document, number: int, width: int | None = None, box: Box | None = None) -> bytes:
    """The page, or a box of it, at least `width` pixels wide where the widths allow."""
    if box and width:
        width = min(math.ceil(width / (box[2] - box[0])), _WIDEST_PAGE_FOR_A_CROP)
    width = next((step for step in WIDTHS if step >= (width or DEFAULT_WIDTH)), WIDTHS[-1])
    part = "".join(f"-{round(edge * 10_000)}" for edge in box or ())
    name = f"{document.project.folder}/pages/{(document.reading_id or 0) // 1000}/"
    name += f"{document.reading_id}-{number}-{width}{part}.jpg"
    with suppress(FileNotFoundError), default_storage.open(name) as cached:
        return cached.read()
    encoded = io.BytesIO()
    _render(document, number, width, box).save(encoded, "JPEG", quality=82)
    # People can go on looking at pages when the disk is full.
    with suppress(OSError):
        _keep(document, name, encoded.getvalue())
    return encoded.getvalue()


def _render(document: Document, number: int, width: int, box: Box | None) -> Image.Image:
    reading = document.filing().reading
    if document.original:
        with on_this_machine(document.original) as path:
            page = reading.pages[number - 1]
            return page_crop(path, page, width, box) if box else page_image(path, page, width)
    return draw_page(reading, number, width, box)


def _keep(document: Document, name: str, content: bytes) -> None:
    # The row comes first, so that no file is ever left without one.
    with transaction.atomic():
        if not Document.objects.select_for_update(no_key=True).filter(pk=document.pk).values_list("pk").first():
            return
        entry = PageImage(document=document, file=name, size=max(len(content), _LEAST_SIZE))
        PageImage.objects.bulk_create([entry], ignore_conflicts=True)
    default_storage.save(name, ContentFile(content))
    excess = (PageImage.objects.aggregate(size=Sum("size"))["size"] or 0) - settings.PAGE_CACHE_BYTES
    if excess > 0:
        oldest = {}
        for pk, file, size in PageImage.objects.order_by("pk").values_list("pk", "file", "size")[:_EVICTED_AT_ONCE]:
            if excess > 0:
                oldest[pk] = file
                excess -= size
        _delete_files(oldest.values())
        PageImage.objects.filter(pk__in=oldest).delete()


def discard_images(document_ids: Collection[int]) -> None:
    """The files go once the transaction has been committed, so that it does not wait for the storage."""
    images = PageImage.objects.filter(document__in=document_ids)
    names = list(images.values_list("file", flat=True))
    images.delete()
    transaction.on_commit(lambda: _delete_files(names))


def _delete_files(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)
