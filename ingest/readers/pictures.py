"""Tells a picture of text from a photograph, a chart or a logo."""

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw

from ingest.readers.geometry import Boxes, unite
from ingest.readers.ink import Ink

_DOTS_PER_POINT = 1.5
_FEWEST_LETTERS = 30
_LETTER_HEIGHTS = 4.2, 24  # points; a screenshot's are mostly smaller


def shows_text(source: pypdfium2.PdfPage, pictures: Boxes, written: Boxes) -> bool:
    """Whether a picture holds text of its own, beside the digital tokens `written` on the page.

    Boxes are on the page as a viewer shows it.
    """
    width, height = source.get_size()
    x0, top, x1, bottom = unite(pictures, np.zeros(1, np.intp))[0].tolist()
    scale = min(_DOTS_PER_POINT, 2000 / max(width, height))
    margins = x0 * width, (1 - bottom) * height, (1 - x1) * width, top * height
    image = source.render(scale, crop=margins, grayscale=True).to_pil().convert("L")

    def in_pixels(boxes: Boxes) -> list[tuple[int, int, int, int]]:
        return np.rint((boxes - [x0, top] * 2) * ([width * scale, height * scale] * 2)).tolist()

    pen = ImageDraw.Draw(image)
    for box in in_pixels(written):
        pen.rectangle(box, "white")
    # A page that is one picture is a scan, however dirty, when its digital text is a stamp or the lesser part.
    in_the_middle = ((written[:, :2] < 0.88) & (written[:, 2:] > 0.12)).all(axis=1).sum()
    fills_page = (pictures[:, 2:] - pictures[:, :2]).prod(axis=1) >= 0.5
    return any(
        _is_text(image.crop(box), scale, 4 * int(in_the_middle) if large else None)
        for box, large in zip(in_pixels(pictures), fills_page, strict=True)
    )


def _is_text(picture: Image.Image, scale: float, letters_of_a_scan: int | None) -> bool:
    shades = np.array(picture.histogram())
    paper = np.convolve(shades[120:], np.ones(50)).max() / max(shades.sum(), 1)
    if paper < (0.7 if letters_of_a_scan is None else 0.5):
        return False
    ink = Ink(picture, scale)
    if letters_of_a_scan is not None and len(ink.letters) >= max(letters_of_a_scan, 10):
        return True
    if len(ink.letters) < _FEWEST_LETTERS or not _LETTER_HEIGHTS[0] <= ink.letter_height / scale <= _LETTER_HEIGHTS[1]:
        return False
    lettered = np.zeros_like(ink.mask)
    for left, upper, right, lower in ink.letters.astype(int).tolist():
        lettered[upper:lower, left:right] = lower - upper < 3 * ink.letter_height
    return bool(lettered.mean() >= 0.025 and (ink.mask & lettered).sum() >= 0.7 * ink.mask.sum())
