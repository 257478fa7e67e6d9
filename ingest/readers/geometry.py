"""Moves boxes along with the page that they are on. Boxes are rows of [x0, top, x1, bottom], in fractions."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ingest.reading import Page, Reading

Boxes = NDArray[np.float32]
NO_BOXES: Boxes = np.zeros((0, 4), np.float32)

# A token's box reaches this far above and below the baseline, in ems, whatever the font claims.
ASCENT = 0.88
DESCENT = 0.23


def turn_boxes(boxes: Boxes, turn: int) -> Boxes:
    """After the page has turned clockwise by a multiple of 90 degrees."""
    for _ in range(turn % 360 // 90):
        x0, top, x1, bottom = boxes.T
        boxes = np.column_stack([1 - bottom, x0, 1 - top, x1])
    return boxes


def turn_page(page: Page, turn: int) -> Page:
    width, height = (page.height, page.width) if turn % 180 else (page.width, page.height)
    return replace(page, width=width, height=height, turn=(page.turn + turn) % 360)


def turn_tokens(draft: Reading, turn: int) -> Reading:
    if not turn % 360:
        return draft
    return replace(draft, pages=(turn_page(draft.pages[0], turn),), box=turn_boxes(draft.box, turn))


def tilt_boxes(boxes: Boxes, page: Page, degrees: float) -> Boxes:
    """After the page has tilted a little, anticlockwise about its centre. A box keeps its size."""
    if not degrees:
        return boxes
    x = ((boxes[:, 0] + boxes[:, 2]) / 2 - 0.5) * page.width
    y = ((boxes[:, 1] + boxes[:, 3]) / 2 - 0.5) * page.height
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    across, down = (x * cos + y * sin - x) / page.width, (y * cos - x * sin - y) / page.height
    return (boxes + np.column_stack([across, down, across, down])).astype(np.float32)


def extent(page: Page) -> NDArray[np.float32]:
    """Multiplies boxes into points."""
    return np.array([page.width, page.height, page.width, page.height], np.float32)


def unite(boxes: Boxes, starts: NDArray[np.intp]) -> Boxes:
    """The box around each run of boxes."""
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
