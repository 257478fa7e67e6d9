"""Finds a scan's ruled lines and rubs them out. OCR misreads or drops the values that are typed on them."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ingest.readers.geometry import NO_BOXES, Boxes

Mask = NDArray[np.bool_]
_SHORTEST_LEVEL, _SHORTEST_UPRIGHT, _THICKEST = 30, 24, 3.2  # points
_STEP = 8  # pixels between the samples along a rule


def rub_out_rules(grey: NDArray[np.uint8], ink: Mask, paper: int, dots_per_point: float) -> Boxes:
    """Change both arrays, sparing the strokes that cross a rule, and return where the rules were."""
    ink[[0, -1]] = ink[:, [0, -1]] = False  # so that no run carries on into the next row
    across, down = _Runs(ink), _Runs(np.ascontiguousarray(ink.T))
    thickest = _THICKEST * dots_per_point
    level, level_rules = _rule_pixels(across, _SHORTEST_LEVEL * dots_per_point, thickest)
    upright, upright_rules = _rule_pixels(down, _SHORTEST_UPRIGHT * dots_per_point, thickest)
    for found, crossing, flip in ((level, down, True), (upright, across, False)):
        if found.any():
            rows, columns = crossing.mostly_in(found.T)
            y, x = (columns, rows) if flip else (rows, columns)
            ink[y, x] = False
            for side in (-1, 0, 1):  # the grey edges too
                grey[y + side * flip, x + side * (not flip)] = paper
    if level.any() and upright.any():
        corners = level & upright.T
        ink[corners], grey[corners] = False, paper
    return np.concatenate([level_rules, upright_rules[:, [1, 0, 3, 2]]])


class _Runs:
    """The unbroken stretches of ink along an array's rows."""

    def __init__(self, ink: Mask) -> None:
        self.shape = ink.shape
        self.pixels = np.flatnonzero(ink)
        self.starts = np.flatnonzero(np.diff(self.pixels, prepend=-2) > 1)
        self.lengths = np.diff(self.starts, append=len(self.pixels))

    def mostly_in(self, rule: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The pixels of the runs that cross a rule and hardly stick out."""
        rows, columns = np.divmod(self.pixels, self.shape[1])
        inside = np.add.reduceat(rule[rows, columns], self.starts, dtype=np.intp)
        chosen = np.repeat((inside > 0) & (self.lengths <= inside + 2), self.lengths)
        return rows[chosen], columns[chosen]


def _rule_pixels(runs: _Runs, shortest: float, thickest: float) -> tuple[Mask, Boxes]:
    height, width = runs.shape
    long = np.zeros(runs.shape, bool)
    pixels = runs.pixels[np.repeat(runs.lengths >= shortest, runs.lengths)]
    if not len(pixels):
        return long, NO_BOXES
    long.ravel()[pixels] = True
    labels, _ = ndimage.label(long[:, ::_STEP], np.ones((3, 3)))
    boxes = []
    for number, (rows, samples) in enumerate(ndimage.find_objects(labels), 1):
        x0, x1 = max(samples.start - 1, 0) * _STEP, samples.stop * _STEP
        own = labels[rows, samples] == number
        thickness = own.sum() / own.shape[1]
        is_stroke_of_a_title = thickness > 0.6 * thickest and x1 - x0 < 16 * thickness
        if thickness <= thickest and not is_stroke_of_a_title:
            # A skewed rule's box is thick, so only its middle is reported.
            y = (rows.start + rows.stop) / 2
            boxes.append([x0 / width, (y - 1) / height, x1 / width, (y + 1) / height])
        elif own.mean() > 0.3:
            long[rows, x0:x1] = False  # a large letter, or a dark band with light text on it
    return long, np.array(boxes, np.float32).reshape(-1, 4)
