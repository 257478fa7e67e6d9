"""Opens a PDF or an image file, or says why it cannot be read."""

import math
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from PIL import ExifTags, Image, ImageOps

from ingest.readers.errors import Unreadable
from ingest.readers.settings import IMAGE_SIGNATURES, MAX_FILE_BYTES, MAX_PAGES, MAX_PIXELS

_OTHER_FILES = {
    b"pk\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b"{\\rtf": "an RTF document",
}
_CUT_SHORT = "The file is truncated: it ends too early. Download or copy it again."
_OBJECT = re.compile(rb"\d obj\b")
_A4_DIAGONAL = math.hypot(595, 842)


def is_pdf(path: Path) -> bool:
    """By its content, whatever its name. A file that is no image either is refused."""
    size = path.stat().st_size
    if not size:
        raise Unreadable("The file is empty (0 bytes). Download or copy it again.")
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"The file has {size / 2**20:,.0f} MB, over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
    with path.open("rb") as file:
        head = file.read(1024)
    if head.startswith(IMAGE_SIGNATURES):
        return False
    if b"%PDF-" in head and not head.startswith(b"PK"):
        return True
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    hint = next((f": it looks like {kind}" for mark, kind in _OTHER_FILES.items() if start.startswith(mark)), "")
    raise Unreadable(f"The file is not a PDF, TIFF, PNG or JPEG{hint}.")


def _check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise Unreadable(f"The file has {count:,} pages, over the limit of {MAX_PAGES:,}. Split it.")


def _ends_properly(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        tail = file.read()
    # An object after the last end mark is an update, or the rest of a linearised file, that was cut off.
    end = max(tail.rfind(b"%%EOF"), tail.rfind(b"startxref"))
    return end >= 0 and not _OBJECT.search(tail, end)


@contextmanager
def open_pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    # Given a path, pypdfium2 blames a file without pages for the error of the file before it.
    handle = pdfium.FPDF_LoadDocument(os.fsencode(path), None)
    if not handle:
        raise _failure(path, pdfium.FPDF_GetLastError())
    with closing(pypdfium2.PdfDocument(handle)) as document:
        # PDFium makes what it can of a cut file, which would lose pages or later changes without a word.
        if not _ends_properly(path):
            raise Unreadable(_CUT_SHORT)
        if len(document) < 1:
            raise Unreadable("The PDF has no pages.")
        _check_page_count(len(document))
        try:
            document.init_forms()
            yield document
        except pypdfium2.PdfiumError as error:
            raise _damaged() from error


def _failure(path: Path, code: int) -> Unreadable:
    if code == pdfium.FPDF_ERR_PASSWORD:
        return Unreadable("The PDF needs a password. Save a copy without one, and add that.")
    if code == pdfium.FPDF_ERR_SECURITY:
        return Unreadable("The PDF is locked by a certificate or by DRM. Add an unprotected copy.")
    return _damaged() if _ends_properly(path) else Unreadable(_CUT_SHORT)


def _damaged(where: str = "") -> Unreadable:
    return Unreadable(f"The PDF is damaged{where}. If a viewer opens it, print it to a new PDF and add that.")


def load_page(document: pypdfium2.PdfDocument, number: int) -> pypdfium2.PdfPage:
    """A broken page is not skipped, since Poppler can draw none of the pages after a gap in the page tree."""
    try:
        return document[number - 1]
    except pypdfium2.PdfiumError as error:
        raise _damaged(f" at page {number}") from error


@contextmanager
def _open_image(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # what Pillow warns of is refused here in plainer words, or harmless
            with Image.open(path, formats=("TIFF", "PNG", "JPEG")) as image:
                yield image
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except (OSError, SyntaxError, EOFError, ValueError, TypeError, UserWarning) as error:
        raise Unreadable("The image is truncated or damaged. Download, copy or scan it again.") from error


def _too_many_pixels() -> Unreadable:
    return Unreadable(f"The image is over the limit of {MAX_PIXELS // 10**6} million pixels. Scan it at 300 dpi.")


def count_image_pages(path: Path) -> int:
    with _open_image(path) as image:
        if image.format != "TIFF":
            return 1  # the further frames of a camera's JPEG are previews
        # Where a page's directory is cut off, Pillow only warns, and takes that page for the last.
        warnings.filterwarnings("error", "Corrupt EXIF|Truncated File|Possibly corrupt EXIF")
        with Image.open(path, formats=["TIFF"]) as strictly:
            count = getattr(strictly, "n_frames", 1)
    _check_page_count(count)
    return count


def image_page(path: Path, number: int) -> tuple[Image.Image, tuple[float, float]]:
    """A page of an image file as a viewer shows it, in grey or RGB, and its size in points."""
    with _open_image(path) as image:
        image.seek(number - 1)
        if image.width * image.height > MAX_PIXELS:
            raise _too_many_pixels()
        across, down = (float(dots) for dots in image.info.get("dpi", (0, 0)))
        if image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8):
            across, down = down, across
        shown = _on_white(ImageOps.exif_transpose(image))
    # A fax has oblong pixels. A camera or a screenshot claims a resolution that says nothing about the paper.
    width, height = shown.width, shown.height * (across / down if across > 0 and down > 0 else 1)
    scale = 72 / across if across >= 100 else _A4_DIAGONAL / math.hypot(width, height)
    return shown, (width * scale, height * scale)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image, np.float32)
        return Image.fromarray((levels * (255 / max(float(levels.max()), 1))).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
