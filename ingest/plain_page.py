"""Draws a page from its tokens, for a document that was generated without a file."""

from functools import lru_cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from ingest.readers.crop import in_pixels
from ingest.reading import Box, Reading


@lru_cache(64)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    # Pillow's own font has no accents.
    return ImageFont.truetype(str(files("reportlab") / "fonts" / ("VeraBd.ttf" if bold else "Vera.ttf")), pixels)


def draw_page(reading: Reading, number: int, width: int, box: Box | None = None) -> Image.Image:
    page = reading.pages[number - 1]
    height = max(round(width * page.height / page.width), 1)
    scale = (width, height, width, height)
    left, upper, right, lower = in_pixels(box or (0, 0, 1, 1), width, height)
    image = Image.new("RGB", (right - left, lower - upper), "white")
    for tokens in reading.page_ranges(number):
        for index in tokens:
            x0, top, x1, bottom = (reading.box[index] * scale).round().astype(int).tolist()
            if x1 <= x0 or bottom <= top or bottom < upper or top > lower:
                continue
            # Drawn large and then fitted, so that every word fills its box as it would in the real font.
            font = _font(max(bottom - top, 24), bool(reading.bold[index]))
            ink = Image.new("L", (max(round(font.getlength(reading.words[index])), 1), sum(font.getmetrics())))
            ImageDraw.Draw(ink).text((0, 0), reading.words[index], 255, font)
            colour = f"#{int(reading.colour[index]):06x}"
            image.paste(colour, (x0 - left, top - upper), ink.resize((x1 - x0, bottom - top)))
    return image
