"""Asks PDFium about many characters or objects at once.

Its interface answers for one at a time, and a call through pypdfium2 costs five times what PDFium does with it.
These call the same functions with bare addresses, from `map`, and have them write straight into arrays.
"""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_double, c_int, c_uint, c_void_p
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _bare(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result, c_void_p, *arguments)(address(function))


code_point = _bare(pdfium.FPDFText_GetUnicode, c_uint, c_int)
lacks_code_point = _bare(pdfium.FPDFText_HasUnicodeMapError, c_int, c_int)
font_size = _bare(pdfium.FPDFText_GetFontSize, c_double, c_int)
text_object = _bare(pdfium.FPDFText_GetTextObject, c_void_p, c_int)
object_font = _bare(pdfium.FPDFTextObj_GetFont, c_void_p)
render_mode = _bare(pdfium.FPDFTextObj_GetTextRenderMode, c_int)
page_object = _bare(pdfium.FPDFPage_GetObject, c_void_p, c_int)
form_object = _bare(pdfium.FPDFFormObj_GetObject, c_void_p, c_int)
count_form_objects = _bare(pdfium.FPDFFormObj_CountObjects, c_int)
count_segments = _bare(pdfium.FPDFPath_CountSegments, c_int)
object_type = _bare(pdfium.FPDFPageObj_GetType, c_int)
_loose_box = _bare(pdfium.FPDFText_GetLooseCharBox, c_int, c_int, c_void_p)
_matrix = _bare(pdfium.FPDFText_GetMatrix, c_int, c_int, c_void_p)
_origin = _bare(pdfium.FPDFText_GetCharOrigin, c_int, c_int, *[c_void_p] * 2)
_fill_colour = _bare(pdfium.FPDFText_GetFillColor, c_int, c_int, *[c_void_p] * 4)
_object_bounds = _bare(pdfium.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 4)
_object_matrix = _bare(pdfium.FPDFPageObj_GetMatrix, c_int, c_void_p)


def each(function: Callable[[int, int], Any], handle: int, indices: Sequence[int]) -> list[Any]:
    return list(map(function, repeat(handle), indices))


def _rows(function: Callable[..., int], inputs: tuple[Any, ...], width: int, kind: str, pointers: int) -> NDArray[Any]:
    """A row for each of the last input's items, filled through one pointer to it or through one to each cell."""
    rows = np.zeros((len(inputs[-1]), width), kind)
    start, step = rows.ctypes.data, width * rows.itemsize
    targets = [range(start + cell * rows.itemsize, start + rows.nbytes, step) for cell in range(pointers)]
    list(map(function, *inputs, *targets))
    return rows


def loose_boxes(text_page: int, indices: Sequence[int]) -> NDArray[np.float32]:
    """Left, top, right and bottom."""
    return _rows(_loose_box, (repeat(text_page), indices), 4, "f4", 1)


def matrices(text_page: int, indices: Sequence[int]) -> NDArray[np.float32]:
    return _rows(_matrix, (repeat(text_page), indices), 6, "f4", 1)


def origins(text_page: int, indices: Sequence[int]) -> NDArray[np.float64]:
    return _rows(_origin, (repeat(text_page), indices), 2, "f8", 2)


def fill_colours(text_page: int, indices: Sequence[int]) -> NDArray[np.uint32]:
    """Red, green, blue and opacity."""
    return _rows(_fill_colour, (repeat(text_page), indices), 4, "u4", 4)


def object_bounds(objects: Sequence[int]) -> NDArray[np.float32]:
    """Left, bottom, right and top."""
    return _rows(_object_bounds, (objects,), 4, "f4", 4)


def object_matrix(handle: int) -> NDArray[np.float32]:
    return _rows(_object_matrix, ([handle],), 6, "f4", 1)[0]


def describe_font(handle: int | None) -> tuple[str, int, int]:
    """Its name, weight and flags."""
    font = ctypes.cast(handle or 0, pdfium.FPDF_FONT)
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    return name.value.decode(errors="replace"), pdfium.FPDFFont_GetWeight(font), max(pdfium.FPDFFont_GetFlags(font), 0)
