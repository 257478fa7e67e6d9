"""Cuts an annex into pieces, the points that blocks are grouped from: lines, with a run-in heading cut off."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ingest.reading import Reading

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

OTHER, DIGIT, LOWER, UPPER = range(4)
# Up to the end of the dingbats; all beyond count as the last entry, a letter without case.
_CLASSES = np.array(
    [UPPER if c.isupper() else LOWER if c.isalpha() else DIGIT * c.isdigit() for c in map(chr, range(0x2C00))]
    + [LOWER],
    np.uint8,
)
_PRIVATE_USE = (0xE000, 0xF8FF)
_RUN_IN_ENDS = np.array([ord(mark) for mark in ".:?–—-"])


@dataclass(frozen=True)
class Pieces:
    """Parallel columns, in reading order. Lengths are in points."""

    start: Indices
    end: Indices
    main: Indices  # the token with the most letters, whose style stands for the piece
    page: Indices
    x0: Floats
    x1: Floats
    bottom: Floats
    size: Floats
    bold: Floats  # share of the characters, as is italic
    italic: Floats
    characters: Indices
    letters: Indices
    capitals: Indices
    digits: Indices
    words: Indices
    capitalised_words: Indices
    first_word_width: Floats
    first_class: NDArray[np.uint8]
    first_code: NDArray[np.uint32]
    last_code: NDArray[np.uint32]
    run_in: Flags  # its line goes on in the next piece


def cut_pieces(reading: Reading, wanted: Flags) -> Pieces:
    """`wanted` marks the body's tokens to use, in whole lines."""
    count = len(wanted)
    words = reading.words[:count]
    lengths = np.fromiter(map(len, words), np.intp, count)
    firsts = np.cumsum(lengths) - lengths
    codes = np.frombuffer("".join(words).encode("utf-32-le", "replace"), np.uint32)
    # Symbol fonts put their bullets in the private use area.
    classes = _CLASSES.take(codes, mode="clip") * ((codes < _PRIVATE_USE[0]) | (codes > _PRIVATE_USE[1]))
    first_class = classes[firsts]
    is_word = first_class >= LOWER
    new_line = np.diff(reading.line[:count], prepend=-1) != 0
    cuts = _run_in_cuts(reading, new_line, is_word, first_class, codes[firsts])
    new_line[cuts] = True
    start = np.flatnonzero(new_line)
    end = np.append(start[1:], count)
    keep = wanted[start]

    def total(values: NDArray[np.generic], at: Indices = start) -> Indices:
        return np.add.reduceat(values, at, dtype=np.intp)[keep]

    main = np.maximum.reduceat((lengths + 99 * is_word) * count + np.arange(count), start)[keep] % count
    weight = lengths * (1 + 9 * is_word)
    page, box = reading.page[main].astype(np.intp), reading.box[:count]
    width, height = np.array([(each.width, each.height) for each in reading.pages])[page - 1].T
    first, last, weights = start[keep], end[keep] - 1, total(weight)
    # Small capitals make some words look smaller; a dropped capital is no word.
    largest_word = np.maximum.reduceat(reading.size[:count] * (is_word & (lengths > 1)), start)[keep]
    return Pieces(
        start=first,
        end=last + 1,
        main=main,
        page=page,
        x0=np.minimum.reduceat(box[:, 0], start)[keep] * width,
        x1=np.maximum.reduceat(box[:, 2], start)[keep] * width,
        bottom=box[main, 3] * height,
        size=np.maximum(largest_word, reading.size[main]).clip(1).astype(np.float64),
        bold=total(weight * reading.bold[:count]) / weights,
        italic=total(weight * reading.italic[:count]) / weights,
        characters=total(lengths),
        letters=total(classes >= LOWER, firsts[start]),
        capitals=total(classes == UPPER, firsts[start]),
        digits=total(classes == DIGIT, firsts[start]),
        words=total(is_word),
        capitalised_words=total(first_class == UPPER),
        first_word_width=(box[first, 2] - box[first, 0]) * width,
        first_class=first_class[first],
        first_code=codes[firsts[first]],
        last_code=codes[firsts[last] + lengths[last] - 1],
        run_in=np.bincount(np.array(cuts, np.intp), minlength=count + 1)[last + 1] > 0,
    )


def _run_in_cuts(
    reading: Reading, new_line: Flags, is_word: Flags, first_class: NDArray[np.uint8], first_code: NDArray[np.uint32]
) -> list[int]:
    """Where an emphasised start of a line gives way to a plain sentence."""
    at = np.flatnonzero(is_word)
    line = np.cumsum(new_line)[at]
    emphasis = reading.bold[at] | reading.italic[at]
    changes = np.flatnonzero(emphasis[:-1] & ~emphasis[1:] & (line[:-1] == line[1:])) + 1
    line_starts, line_ends = np.searchsorted(line, line[changes]), np.searchsorted(line, line[changes], "right")
    cuts = []
    for change, first, last in zip(changes.tolist(), line_starts.tolist(), line_ends.tolist(), strict=True):
        if last - change < 3 or not emphasis[first:change].all() or emphasis[change:last].mean() > 0.5:
            continue
        cut, following = int(at[change - 1]) + 1, int(at[change])
        while cut < following and (reading.bold[cut] or reading.italic[cut] or first_code[cut] in _RUN_IN_ENDS):
            cut += 1
        # An emphasised "Note 4." in front of a plain title is no heading of its own.
        numbered = change - first == 1 and (first_class[at[change - 1] : cut] == DIGIT).any()
        if not numbered and (first_code[cut - 1] in _RUN_IN_ENDS or first_class[following] == UPPER):
            cuts.append(cut)
    return cuts
