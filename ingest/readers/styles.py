"""The font, size, colour and direction of a PDF page's text."""

import re
from functools import lru_cache

import numpy as np
import pypdfium2.raw as pdfium

from ingest.readers import pdfium_calls as calls

SLANTED = 4  # a direction beside the four quarter turns
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|[-,_]bd|^(?:cm|sf|ec)\w*bx|^cmb\d", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|-\w*it$|^(?:cm|sf|ec)\w*(?:ti|sl)\d", re.IGNORECASE)
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18


class Styles:
    """How the characters at some of PDFium's indices are drawn. `of_run` gives each one's row in the columns."""

    def __init__(self, handle: int, indices: list[int]) -> None:
        # One text object has one style and one baseline, so PDFium is asked about one character of each.
        owners = np.array(calls.each(calls.text_object, handle, indices))
        is_new = np.append(True, owners[1:] != owners[:-1])
        objects, indices = owners[is_new].tolist(), np.array(indices)[is_new].tolist()
        self.of_run = np.cumsum(is_new) - 1
        self.origin = calls.origins(handle, indices)
        handles = list(map(calls.object_font, objects))
        numbers = {font: number for number, font in enumerate(dict.fromkeys(handles))}
        names, bold, italic = zip(*(_face(*calls.describe_font(font)) for font in numbers), strict=True)
        mode = np.array(list(map(calls.render_mode, objects)))
        red, green, blue, opacity = calls.fill_colours(handle, indices).T
        a, b, c, d = calls.matrices(handle, indices).T[:4]
        self.names = list(names)
        self.font = np.array(list(map(numbers.__getitem__, handles)))
        self.bold = np.array(bold)[self.font] | (mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)
        self.italic = np.array(italic)[self.font] | (np.abs(a * c + b * d) > 0.1 * np.abs(a * d - b * c))
        size = np.array(calls.each(calls.font_size, handle, indices))
        self.size = np.abs(size) * np.hypot(c, d)
        # A negative size turns text upside down.
        quarters = np.arctan2(b * size, a * size) * (2 / np.pi)
        self.direction = np.where(np.abs(quarters - np.rint(quarters)) < 0.12, np.rint(quarters) % 4, SLANTED)
        self.colour = red << 16 | green << 8 | blue
        self.unmapped = np.array(calls.each(calls.lacks_code_point, handle, indices)) == 1
        transparent = (opacity == 0) & (mode == pdfium.FPDF_TEXTRENDERMODE_FILL)
        self.unseen = (mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) | transparent


@lru_cache(maxsize=1000)
def _face(name: str, weight: int, flags: int) -> tuple[str, bool, bool]:
    """The font's name without its subset's tag, and whether it is bold and italic."""
    name = re.sub(r"^[A-Z]{6}\+", "", name)
    # PDFium derives the weight from a stem width that producers get wrong, so it counts only for a made-up name.
    says_nothing = not re.search(r"[a-z]{4}|^[A-Z]{4}", name.removeprefix("CIDFont").removeprefix("font"))
    bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG or (says_nothing and weight >= 600))
    return name, bold, bool(_ITALIC.search(name) or flags & _ITALIC_FLAG)
