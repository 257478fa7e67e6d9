"""What a page's pixels say before OCR: whether they hold text, which way it runs and how far it leans."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from ingest.readers.geometry import Boxes
from ingest.readers.rules import rub_out_rules

_STEEPEST = 15  # degrees
# Dots a point. A poster is drawn coarser, and its letters would then be as long as rules.
_COARSEST = 1.5


class Ink:
    def __init__(self, image: Image.Image, dots_per_point: float) -> None:
        self.dots_per_point = dots_per_point
        self.grey = np.array(image)
        self.mask = self.grey < _threshold(image)
        self.paper = int(np.median(self.grey[::16, ::16]))
        self.rules: Boxes = rub_out_rules(self.grey, self.mask, self.paper, max(dots_per_point, _COARSEST))

    @cached_property
    def marks(self) -> NDArray[np.float32]:
        """The box of each connected mark, in pixels."""
        # Most rows are empty, and one of them is enough to keep two lines apart.
        inked = self.mask.max(axis=1)
        rows = np.flatnonzero(inked | np.append(True, inked[:-1])).tolist()
        labels, _ = ndimage.label(self.mask[rows], np.ones((3, 3)))
        found = [(x.start, rows[y.start], x.stop, rows[y.stop - 1] + 1) for y, x in ndimage.find_objects(labels)]
        return np.array(found, np.float32).reshape(-1, 4)

    @cached_property
    def _letters(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The marks that stand beside one of their own size, as letters do, and the step to that neighbour."""
        sides = self.marks[:, 2:] - self.marks[:, :2]
        size = sides.max(axis=1)
        sized = (size >= max(2.5 * self.dots_per_point, 5)) & (size < 0.15 * max(self.mask.shape))
        marks, size = self.marks[sized], size[sized]
        if len(marks) < 2:
            return marks[:0], marks[:0, :2]
        centres = (marks[:, :2] + marks[:, 2:]) / 2
        distance, nearest = (column[:, 1] for column in KDTree(centres).query(centres, 2))
        alike = (distance < 1.8 * size) & (size < 3 * size[nearest]) & (size[nearest] < 3 * size)
        return marks[alike], (centres[nearest] - centres)[alike]

    @property
    def letters(self) -> NDArray[np.float32]:
        return self._letters[0]

    @cached_property
    def letter_height(self) -> float:
        return float(np.median(self.letters[:, 3] - self.letters[:, 1])) if len(self.letters) else 0

    @property
    def runs_sideways(self) -> bool:
        across, down = np.abs(self._letters[1]).T
        return bool((down > across).sum() > 1.3 * (across > down).sum())

    def skew(self) -> float:
        """The tilt, in degrees anticlockwise, at which the letters' feet line up best."""
        if len(self.letters) < 25:
            return 0.0
        x, y = (self.letters[:, 0] + self.letters[:, 2]) / 2, self.letters[:, 3]
        band = self.letter_height

        def sharpness(degrees: float, band: float) -> float:
            levels = (y - x * np.tan(np.radians(degrees))) / (band / 4)
            counts = np.convolve(np.bincount((levels - levels.min()).astype(np.intp)), np.ones(4))
            return float((counts**2).sum())

        rough = max(np.arange(-_STEEPEST, _STEEPEST + 0.1, 0.25), key=lambda degrees: sharpness(degrees, band / 2))
        best = max(rough + np.arange(-6, 7) * 0.05, key=lambda degrees: sharpness(degrees, band / 5))
        return round(float(best), 2) if sharpness(best, band / 5) > 1.03 * sharpness(0, band / 5) else 0.0

    def sample(self, letters: int) -> Image.Image:
        """A strip across the page with about this many letters, from the middle of its text."""
        if len(self.letters) <= letters:
            return Image.fromarray(self.grey)
        by_height = self.letters[np.argsort(self.letters[:, 3])]
        # The tightest strip is the likeliest to be sentences.
        first = int(np.argmin(by_height[letters:, 3] - by_height[:-letters, 3]))
        chosen = by_height[first : first + letters]
        spare = float(np.median(chosen[:, 3] - chosen[:, 1]))
        return Image.fromarray(self.grey[max(int(chosen[:, 1].min() - spare), 0) : int(chosen[:, 3].max() + spare)])


def _threshold(image: Image.Image) -> int:
    """Otsu's, kept clear of the paper's own shades so that a blank page has no ink."""
    counts = np.array(image.histogram(), float)
    dark, dark_sum = np.cumsum(counts), np.cumsum(counts * np.arange(256))
    spread = (dark_sum[-1] * dark - dark_sum * dark[-1]) ** 2 / np.maximum(dark * (dark[-1] - dark), 1)
    best = np.flatnonzero(spread >= 0.999 * spread.max())
    paper = int(np.searchsorted(dark, 0.7 * dark[-1]))
    return min(int(best.mean()) + 1, paper - 40 if paper > 100 else 255)
