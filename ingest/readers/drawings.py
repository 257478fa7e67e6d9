"""What a PDF page shows besides text: ruled lines, pictures and curves."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from ingest.readers import pdfium_calls as calls
from ingest.readers.characters import Frame
from ingest.readers.geometry import Boxes

_THICKEST_RULE = 3.5  # points
_SHORTEST_RULE = 8


@dataclass(frozen=True)
class Drawings:
    rules: Boxes
    pictures: Boxes
    curve_segments: int  # in shapes complex enough to be letters


def read_drawings(page: pypdfium2.PdfPage, frame: Frame) -> Drawings:
    count = pdfium.FPDFPage_CountObjects(page)
    paths, pictures, curves = _shapes(calls.each(calls.page_object, calls.address(page.raw), range(count)))
    sides = paths[:, 2:] - paths[:, :2]
    rules = paths[(sides.min(axis=1) <= _THICKEST_RULE) & (sides.max(axis=1) >= _SHORTEST_RULE)]
    top_down = [0, 3, 2, 1]
    return Drawings(frame.fractions(rules[:, top_down]), frame.fractions(pictures[:, top_down]).clip(0, 1), curves)


def _shapes(objects: list[int]) -> tuple[Boxes, Boxes, int]:
    """The bounds of paths and of images, those inside form objects too, and the count of curve segments."""
    kinds = list(map(calls.object_type, objects))

    def of_kind(kind: int) -> list[int]:
        return list(compress(objects, map(kind.__eq__, kinds))) if kind in kinds else []

    paths, images = of_kind(pdfium.FPDF_PAGEOBJ_PATH), of_kind(pdfium.FPDF_PAGEOBJ_IMAGE)
    curves = sum(count for count in map(calls.count_segments, paths) if count > 10)
    path_bounds, image_bounds = [calls.object_bounds(paths)], [calls.object_bounds(images)]
    for form in of_kind(pdfium.FPDF_PAGEOBJ_FORM):
        inner_paths, inner_images, inner_curves = _shapes(
            calls.each(calls.form_object, form, range(calls.count_form_objects(form)))
        )
        matrix = calls.object_matrix(form)
        path_bounds.append(_placed(inner_paths, matrix))
        image_bounds.append(_placed(inner_images, matrix))
        curves += inner_curves
    return np.concatenate(path_bounds), np.concatenate(image_bounds), curves


def _placed(bounds: Boxes, matrix: NDArray[np.float32]) -> Boxes:
    corners = bounds[:, [0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 4, 2) @ matrix[:4].reshape(2, 2) + matrix[4:]
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])
