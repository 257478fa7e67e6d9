"""Asks PDFium about many characters or objects at once.

Its interface answers for one at a time, and most of a call's cost is the conversion of its arguments. These call the
same functions from `map` with arguments that were converted beforehand. Like PDFium, they are for one thread only.
"""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_double, c_int, c_uint, c_void_p
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

# PDFium writes its answers into the rows of one buffer, through pointers to a row's first four fields.
_ROWS, _ROW_BYTES = 1024, 24
_BUFFER = np.zeros((_ROWS, _ROW_BYTES), np.uint8)
_POINTERS = [
    list(map(c_void_p.from_param, range(start, start + _BUFFER.nbytes, _ROW_BYTES)))
    for start in range(_BUFFER.ctypes.data, _BUFFER.ctypes.data + 16, 4)
]


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _of_object(function: Any, result: Any) -> Callable[[int], Any]:
    """Takes an address."""
    return ctypes.PYFUNCTYPE(result, c_void_p)(address(function))


def _unchecked(function: Any, result: Any = None) -> Callable[..., Any]:
    """Takes a plain integer for a 32-bit one, so an address must go through `c_void_p.from_param`."""
    return ctypes.PYFUNCTYPE(result)(address(function))


code_point = _unchecked(pdfium.FPDFText_GetUnicode, c_uint)
lacks_code_point = _unchecked(pdfium.FPDFText_HasUnicodeMapError, c_int)
font_size = _unchecked(pdfium.FPDFText_GetFontSize, c_double)
text_object = _unchecked(pdfium.FPDFText_GetTextObject, c_void_p)
page_object = _unchecked(pdfium.FPDFPage_GetObject, c_void_p)
form_object = _unchecked(pdfium.FPDFFormObj_GetObject, c_void_p)
object_font = _of_object(pdfium.FPDFTextObj_GetFont, c_void_p)
render_mode = _of_object(pdfium.FPDFTextObj_GetTextRenderMode, c_int)
count_form_objects = _of_object(pdfium.FPDFFormObj_CountObjects, c_int)
count_segments = _of_object(pdfium.FPDFPath_CountSegments, c_int)
object_type = _of_object(pdfium.FPDFPageObj_GetType, c_int)
_loose_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
_fill_colour = _unchecked(pdfium.FPDFText_GetFillColor)
_object_bounds = _unchecked(pdfium.FPDFPageObj_GetBounds)
_object_matrix = _unchecked(pdfium.FPDFPageObj_GetMatrix)


def each(function: Callable[..., Any], owner: int, indices: Sequence[int]) -> list[Any]:
    return list(map(function, repeat(c_void_p.from_param(owner)), indices))


def _rows(
    function: Callable[..., None], owner: int | None, items: Sequence[Any], width: int, kind: str, fields: Sequence[int]
) -> NDArray[Any]:
    """A row for each item: an index into `owner`, or without one an object. `fields` says which pointers to pass."""
    rows = np.empty((len(items), width), kind)
    leading = [repeat(c_void_p.from_param(owner))] if owner else []
    for first in range(0, len(items), _ROWS):
        batch = items[first : first + _ROWS]
        _BUFFER[: len(batch)] = 0  # PDFium writes nothing where it has no answer
        list(map(function, *leading, batch, *(_POINTERS[field] for field in fields)))
        rows[first : first + _ROWS] = _BUFFER.view(kind)[: len(batch), :width]
    return rows


def loose_boxes(text_page: int, indices: Sequence[int]) -> NDArray[np.float32]:
    """Left, top, right and bottom."""
    return _rows(_loose_box, text_page, indices, 4, "f4", [0])


def matrices(text_page: int, indices: Sequence[int]) -> NDArray[np.float32]:
    return _rows(_matrix, text_page, indices, 6, "f4", [0])


def origins(text_page: int, indices: Sequence[int]) -> NDArray[np.float64]:
    return _rows(_origin, text_page, indices, 2, "f8", [0, 2])


def fill_colours(text_page: int, indices: Sequence[int]) -> NDArray[np.uint32]:
    """Red, green, blue and opacity."""
    return _rows(_fill_colour, text_page, indices, 4, "u4", range(4))


def object_bounds(objects: Sequence[int]) -> NDArray[np.float32]:
    """Left, bottom, right and top."""
    return _rows(_object_bounds, None, list(map(c_void_p.from_param, objects)), 4, "f4", range(4))


def object_matrix(handle: int) -> NDArray[np.float32]:
    return _rows(_object_matrix, None, [c_void_p(handle)], 6, "f4", [0])[0]


def describe_font(handle: int | None) -> tuple[str, int, int]:
    """Its name, weight and flags."""
    font = ctypes.cast(handle or 0, pdfium.FPDF_FONT)
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    return name.value.decode(errors="replace"), pdfium.FPDFFont_GetWeight(font), max(pdfium.FPDFFont_GetFlags(font), 0)
