"""Draws a page the way its tokens' boxes expect it: cropped, upright and level."""

from pathlib import Path

from pdf2image import convert_from_path
from pdf2image.exceptions import PDFPageCountError, PDFPopplerTimeoutError
from PIL import Image

from ingest.readers.errors import Unreadable
from ingest.readers.files import image_page, is_pdf
from ingest.readers.tools import require_poppler
from ingest.reading import Page

_TALLEST = 12_000  # pixels
_PATIENCE = 60  # seconds


def page_image(path: Path | str, page: Page, width: int) -> Image.Image:
    height = min(max(round(width * page.height / page.width), 1), _TALLEST)
    size = (height, width) if page.turn % 180 else (width, height)
    image = _draw_pdf(Path(path), page.number, size) if is_pdf(Path(path)) else image_page(Path(path), page.number)[0]
    if image.size != size:
        image = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    return stand_upright(image.convert("RGB"), page.turn, page.skew)


def stand_upright(image: Image.Image, turn: int, skew: float) -> Image.Image:
    if turn:
        image = image.rotate(-turn, expand=True)
    return image.rotate(skew, Image.Resampling.BILINEAR, fillcolor="white") if skew else image


def _draw_pdf(path: Path, number: int, size: tuple[int, int]) -> Image.Image:
    require_poppler()
    try:
        images = convert_from_path(
            path, first_page=number, last_page=number, size=max(size), use_cropbox=True, timeout=_PATIENCE
        )
    except (PDFPageCountError, PDFPopplerTimeoutError):
        images = []
    if not images:
        raise Unreadable(f"Poppler could not draw page {number}.")
    return images[0]
