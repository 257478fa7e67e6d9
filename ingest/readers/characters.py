"""A PDF page's characters, cleaned of what typesetting did to them."""

import ctypes
import unicodedata
from dataclasses import dataclass

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from ingest.readers import pdfium_calls as calls
from ingest.readers.geometry import Boxes

_IS_SPACE = np.zeros(0x10000, bool)
_IS_SPACE[[9, 10, 13, 0x20, 0xA0, 0x1680, *range(0x2000, 0x2010), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF]] = (
    True
)
# PDFium reports a hyphen at a line's end as 2 or U+FFFE. A soft hyphen that reaches the page is a printed one.
_PLAIN = np.arange(0x10000, dtype=np.uint32)
_PLAIN[[2, 0xAD, 0x2010, 0x2011, 0xFFFE]] = ord("-")
_PLAIN[0xD800:0xE000] = 0xFFFD
_ACCENTS = dict(zip(map(ord, "`´ˆ^¨˜¸˚ˇ"), "\u0300\u0301\u0302\u0302\u0308\u0303\u0327\u030a\u030c", strict=True))
_IS_ACCENT = np.zeros(0x10000, bool)
_IS_ACCENT[list(_ACCENTS)] = True


@dataclass(frozen=True, slots=True)
class Characters:
    """Printed characters in the order drawn, as parallel columns."""

    index: NDArray[np.intp]  # PDFium's
    code: NDArray[np.uint32]
    box: Boxes  # in fractions of the page, before its /Rotate
    after_space: NDArray[np.bool_]

    def where(self, keep: NDArray[np.bool_]) -> "Characters":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        after_space = np.diff(np.cumsum(self.after_space)[kept], prepend=-1) > 0
        return Characters(self.index[kept], self.code[kept], self.box[kept], after_space)


@dataclass(frozen=True, slots=True)
class Frame:
    """The visible part of a page, in the PDF's own coordinates."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def fractions(self, boxes: NDArray[np.floating]) -> Boxes:
        """From rows of left, top, right and bottom."""
        width, height = self.size
        corner = np.array([self.left, self.top] * 2, np.float32)
        return ((boxes - corner) / np.array([width, -height] * 2, np.float32)).astype(np.float32, copy=False)


def read_characters(text_page: pypdfium2.PdfTextPage, frame: Frame) -> Characters:
    codes = _code_points(text_page)
    index = np.flatnonzero(~_IS_SPACE.take(codes, mode="clip"))
    codes = codes[index]
    codes = np.where(codes < 0x10000, _PLAIN.take(codes, mode="clip"), np.minimum(codes, 0x10FFFF))
    box = frame.fractions(calls.loose_boxes(calls.address(text_page.raw), index.tolist()))
    after_space = np.ones(len(index), bool)
    after_space[1:] = index[1:] - index[:-1] > 1
    x, y = box[:, 0] + box[:, 2], box[:, 1] + box[:, 3]
    found = Characters(index, codes, box, after_space).where((x > 0) & (x < 2) & (y > 0) & (y < 2))
    return _with_accents_composed(_without_doubles(found))


def _code_points(text_page: pypdfium2.PdfTextPage) -> NDArray[np.uint32]:
    count = max(text_page.count_chars(), 0)
    text = np.zeros(2 * count + 1, np.uint16)
    written = pdfium.FPDFText_GetText(text_page, 0, count, text.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    if written == count + 1:
        return text[:count].astype(np.uint32)
    # The page's text leaves some characters out, so it no longer lines up with their boxes.
    return np.array(calls.each(calls.code_point, calls.address(text_page.raw), range(count)), np.uint32)


def _without_doubles(found: Characters) -> Characters:
    """Some programs make bold type by drawing each character twice, almost in the same place."""
    again = np.flatnonzero(found.code[1:] == found.code[:-1]) + 1
    box = found.box[again]
    shift = np.abs(box[:, :2] - found.box[again - 1, :2])
    doubled = (shift < 0.25 * (box[:, 2:] - box[:, :2])).all(axis=1)
    if not doubled.any():
        return found
    # The letters of a ligature share its box.
    ligature = (shift == 0).all(axis=1) & np.isin(found.code[again], [ord("f"), ord("t"), ord("l"), ord("s")])
    keep = np.ones(len(found.code), bool)
    keep[again[doubled & ~ligature]] = False
    return found.where(keep)


def _with_accents_composed(found: Characters) -> Characters:
    """Older typesetters draw an accent as a character of its own, over its letter."""
    code, box = found.code, found.box
    keep = np.ones(len(code), bool)
    for accent in np.flatnonzero(_IS_ACCENT.take(code, mode="clip")).tolist():
        x, y = (box[accent, :2] + box[accent, 2:]) / 2
        for letter in (accent + 1, accent - 1):
            if 0 <= letter < len(code) and box[letter, 0] < x < box[letter, 2] and box[letter, 1] < y < box[letter, 3]:
                composed = unicodedata.normalize("NFC", chr(code[letter]).replace("ı", "i") + _ACCENTS[code[accent]])
                if len(composed) == 1:
                    code[letter], keep[accent] = ord(composed), False
                    break
    return found.where(keep)
