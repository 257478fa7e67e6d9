"""Reads what Tesseract's layout analysis passed over: typically a table's lone figures and a form's short answers."""

from collections.abc import Callable

import numpy as np
from PIL import Image
from scipy import ndimage

from ingest.readers.ink import Ink
from ingest.readers.tesseract import Word

Patch = tuple[int, int, int, int]
_DOUBTFUL, _SURE = 45, 70
_MOST_PATCHES = 80
_COARSE = 4  # pixels to a cell of the grid on which marks are grouped


def with_overlooked(words: list[Word], ink: Ink, read: Callable[[Image.Image], list[Word]]) -> list[Word]:
    """`read` is given the unread patches of ink as one block of text, each on a line of its own."""
    height = ink.letter_height
    marks = ink.marks
    sides = marks[:, 2:] - marks[:, :2]
    marks = marks[(sides[:, 1] >= 0.8 * height) & (sides[:, 1] <= 3 * height) & (sides[:, 0] <= 5 * sides[:, 1])]
    marks = marks[marks[:, 2] - marks[:, 0] > 0.25 * height]
    if _covered(marks, [word for word in words if word.has_letters]).all():
        return words
    sure = [word for word in words if word.confidence >= _DOUBTFUL and word.has_letters]
    patches = _patches(marks[~_covered(marks, sure)], ink, height)
    if not patches:
        return words
    sheet, tops, margin = _stack(patches, ink, sure)
    words = list(words)
    for word in read(sheet):
        number = max(int(np.searchsorted(tops, (word.top + word.bottom) / 2)) - 1, 0)
        dx, dy = patches[number][0] - margin, patches[number][1] - tops[number]
        if word.confidence >= _SURE and word.has_letters and (len(word.text) > 2 or not word.text.islower()):
            moved = Word(word.text, word.x0 + dx, word.top + dy, word.x1 + dx, word.bottom + dy, word.confidence, 0)
            _insert(moved._replace(line=-1 - number), words)
    return words


def _covered(marks: np.ndarray, words: list[Word]) -> np.ndarray:
    boxes = np.array([word[1:5] for word in words], np.float32).reshape(-1, 1, 4)
    x, y = (marks[:, 0] + marks[:, 2]) / 2, (marks[:, 1] + marks[:, 3]) / 2
    return ((boxes[..., 0] - 2 <= x) & (x <= boxes[..., 2] + 2) & (boxes[..., 1] <= y) & (y <= boxes[..., 3])).any(
        axis=0
    )


def _patches(marks: np.ndarray, ink: Ink, height: float) -> list[Patch]:
    """Marks side by side make one patch."""
    grid = np.zeros([side // _COARSE + 1 for side in ink.mask.shape], np.int32)
    cells = []
    for x0, top, x1, bottom in marks.tolist():
        left, right, middle = max(x0 - 0.8 * height, 0), x1 + 0.8 * height, (top + bottom) / 2
        rows = slice(int((middle - 0.25 * height) / _COARSE), int((middle + 0.25 * height) / _COARSE) + 1)
        grid[rows, int(left / _COARSE) : int(right / _COARSE) + 1] = 1
        cells.append((int(middle / _COARSE), int(x0 / _COARSE)))
    labels = ndimage.label(grid)[0]
    group = np.array([labels[cell] for cell in cells])
    patches = []
    for number in np.unique(group):
        own = marks[group == number]
        (x0, top), (x1, bottom) = own[:, :2].min(axis=0), own[:, 2:].max(axis=0)
        if bottom - top <= 3 * height:
            # With room for a minus sign, a full stop and accents.
            x0, top = max(int(x0 - 0.8 * height), 0), max(int(top - 0.3 * height), 0)
            patches.append((x0, top, int(x1 + 0.6 * height), int(bottom + 0.3 * height)))
    return sorted(patches, key=lambda patch: patch[0] - patch[2])[:_MOST_PATCHES]


def _stack(patches: list[Patch], ink: Ink, known: list[Word]) -> tuple[Image.Image, list[int], int]:
    """The sheet, where each patch starts on it, and its left margin."""
    grey = ink.grey.copy()
    for word in known:
        grey[word.top : word.bottom, word.x0 : word.x1] = ink.paper
    margin = int(ink.letter_height) + 4
    tops = np.cumsum([margin, *(bottom - top + margin for _, top, _, bottom in patches)]).tolist()
    sheet = Image.new("L", (max(x1 - x0 for x0, _, x1, _ in patches) + 2 * margin, tops[-1]), ink.paper)
    for (x0, top, x1, bottom), y in zip(patches, tops, strict=False):
        sheet.paste(Image.fromarray(grey[top:bottom, x0:x1]), (margin, y))
    return sheet, tops[:-1], margin


def _insert(new: Word, words: list[Word]) -> None:
    """In place of the doubtful words under it, and in its line if it has one."""
    middle, height = (new.top + new.bottom) / 2, new.bottom - new.top
    level = [word for word in words if word.top < middle < word.bottom]
    under = [word for word in level if min(word.x1, new.x1) - max(word.x0, new.x0) > 0.3 * (new.x1 - new.x0)]
    if any(word.has_letters and (word.confidence >= _DOUBTFUL or len(word.text) > len(new.text) + 2) for word in under):
        return
    if under:
        words[words.index(under[0])] = new._replace(line=under[0].line)
        for word in under[1:]:
            words.remove(word)
    elif before := [word for word in level if word.x0 < new.x0 < word.x1 + 2 * height]:
        last = max(before, key=lambda word: word.x0)
        words.insert(words.index(last) + 1, new._replace(line=last.line))
    else:
        words.append(new)
