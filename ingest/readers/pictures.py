"""Tells a picture of text from a photograph, a chart or a logo."""

import numpy as np
import pypdfium2
from PIL import ImageDraw

from ingest.readers.geometry import Boxes, unite
from ingest.readers.ink import Ink

_DOTS_PER_POINT = 1.5
_FEWEST_LETTERS = 30


def shows_text(source: pypdfium2.PdfPage, pictures: Boxes, written: Boxes) -> bool:
    """Whether a picture is mostly lines of letters on plain paper, apart from the digital text `written` over it.

    Boxes are on the page as a viewer shows it.
    """
    width, height = source.get_size()
    x0, top, x1, bottom = unite(pictures, np.zeros(1, np.intp))[0].tolist()
    scale = min(_DOTS_PER_POINT, 2000 / max(width, height))
    margins = x0 * width, (1 - bottom) * height, (1 - x1) * width, top * height
    image = source.render(scale, crop=margins, grayscale=True).to_pil().convert("L")

    def in_pixels(boxes: Boxes) -> list[list[int]]:
        return np.rint(
            (boxes - [x0, top] * 2) * [width * scale, height * scale, width * scale, height * scale]
        ).tolist()

    pen = ImageDraw.Draw(image)
    for box in in_pixels(written):
        pen.rectangle(box, "white")
    for box in in_pixels(pictures):
        picture = image.crop(box)
        shades = np.array(picture.histogram())
        if np.convolve(shades[150:], np.ones(40)).max() < 0.7 * shades.sum():
            continue
        ink = Ink(picture, scale)
        if len(ink.letters) >= _FEWEST_LETTERS:
            lettered = np.zeros_like(ink.mask)
            for left, upper, right, lower in ink.letters.astype(int).tolist():
                lettered[upper:lower, left:right] = lower - upper < 24 * scale
            if np.count_nonzero(ink.mask & lettered) >= 0.7 * np.count_nonzero(ink.mask):
                return True
    return False
