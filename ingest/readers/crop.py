"""Draws one part of a page. The review grid shows dozens at once, each from another document."""

import io
import subprocess
from pathlib import Path

from PIL import Image

from ingest.readers.files import is_pdf
from ingest.readers.render import page_image
from ingest.readers.tools import require_poppler
from ingest.reading import Box, Page

_PATIENCE = 20  # seconds


def in_pixels(box: Box, width: int, height: int) -> tuple[int, int, int, int]:
    left, top = min(round(box[0] * width), width - 1), min(round(box[1] * height), height - 1)
    return left, top, max(round(box[2] * width), left + 1), max(round(box[3] * height), top + 1)


def page_crop(path: Path, page: Page, width: int, box: Box) -> Image.Image:
    """`width` is that of the whole page."""
    height = max(round(width * page.height / page.width), 1)
    if is_pdf(path) and not (page.turn or page.skew) and height < 4 * width:
        # Poppler draws a part in a tenth of the time of the whole, but pdf2image cannot ask for one.
        require_poppler()
        left, top, right, bottom = in_pixels(box, width, height)
        part = ["-scale-to", max(width, height), "-x", left, "-y", top, "-W", right - left, "-H", bottom - top]
        command = ["pdftoppm", "-cropbox", "-f", page.number, "-l", page.number, *part, path]
        try:
            drawn = subprocess.run(list(map(str, command)), capture_output=True, timeout=_PATIENCE, check=True)
            return Image.open(io.BytesIO(drawn.stdout))
        except (subprocess.SubprocessError, OSError):
            pass  # Drawing the whole page names the cause.
    whole = page_image(path, page, width)
    return whole.crop(in_pixels(box, *whole.size))
