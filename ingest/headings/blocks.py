"""Groups pieces into blocks by position, size, weight, font and colour.

This is DBSCAN with one point to a core, as in the 2020 paper, but only neighbours in reading order are compared.
Its clusters are then the unbroken runs of near neighbours, which takes one pass.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ingest.headings.enumerators import Enumerator, parse_enumerator
from ingest.headings.pieces import LOWER, OTHER, UPPER, Flags, Floats, Indices, Pieces, cut_pieces
from ingest.headings.wording import LEGAL_FORM, PERIOD, STATEMENT
from ingest.reading import Reading

_MOST_LINES, _MOST_CHARACTERS = 4, 260
_NEIGHBOURS = 6
_LARGER = 1.14
_BULLETS = np.array([ord(mark) for mark in "•·▪■◦○●➢►▶✓*-–—\uf0b7\uf0a7\uf0d8"])
_GOES_ON = np.array([ord(mark) for mark in ",-&/"])


@dataclass(frozen=True)
class Body:
    """The running text's style, which everything else is measured against."""

    size: float
    pitch: float  # from line to line, in font sizes
    font: int
    colour: int


@dataclass(frozen=True)
class Blocks:
    reading: Reading
    pieces: Pieces
    body: Body
    # For each piece.
    scanned: Flags
    beside: Flags  # the piece before stands to its left, on the same row
    column: tuple[Floats, Floats]  # the left and right edge of the text around it
    # For each block: its first and last piece.
    first: Indices
    last: Indices
    # The blocks short enough to be headings, with their texts and enumerators.
    candidates: Indices
    texts: list[str]
    enumerators: list[Enumerator | None]


def find_blocks(reading: Reading, wanted: Flags) -> Blocks:
    pieces = cut_pieces(reading, wanted)
    scanned = np.array([page.source == "ocr" for page in reading.pages])[pieces.page - 1]
    drop = np.where(pieces.page == before(pieces.page, 0), pieces.bottom - before(pieces.bottom, 0), np.inf)
    beside = (abs(drop) < 0.6 * pieces.size) & (pieces.x0 > before(pieces.x0, 0))
    body, column = _body(reading, pieces, drop), _column_edges(pieces)
    joined = _wraps(reading, pieces, body, drop, column[1], scanned)
    _part_title_lines(joined, reading, pieces, body)
    _mend_at_enumerators(joined, reading, pieces, body, drop, beside, scanned)
    first = np.flatnonzero(~joined)
    last = np.append(first[1:], len(joined)) - 1
    letters, characters = np.add.reduceat(pieces.letters, first), np.add.reduceat(pieces.characters, first)
    in_row = beside[first] & (before(pieces.x1, 0)[first] > column[0][first])
    short = (np.add.reduceat(~beside, first, dtype=np.intp) <= _MOST_LINES) & (characters <= _MOST_CHARACTERS)
    candidates = np.flatnonzero(short & (letters >= 2) & (letters * 3 >= characters) & ~in_row)
    starts, ends = pieces.start[first[candidates]].tolist(), pieces.end[last[candidates]].tolist()
    texts = list(map(reading.text, starts, ends))
    enumerators = list(map(parse_enumerator, texts, scanned[first[candidates]].tolist()))
    return Blocks(reading, pieces, body, scanned, beside, column, first, last, candidates, texts, enumerators)


def before(column: np.ndarray, edge: float) -> np.ndarray:
    """Each entry's predecessor."""
    return np.concatenate((np.array([edge], column.dtype), column[:-1]))


def after(column: np.ndarray, edge: float) -> np.ndarray:
    return np.concatenate((column[1:], np.array([edge], column.dtype)))


def starts_with_bullet(pieces: Pieces) -> Flags:
    return (pieces.first_code[:, None] == _BULLETS).any(axis=1)


def _body(reading: Reading, pieces: Pieces, drop: Floats) -> Body:
    # Long lines count most, so that tables don't outvote the prose.
    weight = np.minimum(pieces.letters, 70) ** 2 + 1
    order = np.argsort(pieces.size)
    running = np.cumsum(weight[order])
    size = float(pieces.size[order[np.searchsorted(running, running[-1] / 2)]])
    wrapped = (abs(pieces.size - size) < 0.1 * size) & (pieces.first_class == LOWER) & (drop > 0.8 * size)
    pitches = np.sort(drop[wrapped & (drop < 2.6 * size)]) / size
    colours, colour_of = np.unique(reading.colour[pieces.main], return_inverse=True)
    font = np.bincount(reading.font[pieces.main], weight).argmax()
    pitch = pitches[len(pitches) // 3] if len(pitches) else 1.25
    return Body(size, float(pitch), int(font), int(colours[np.bincount(colour_of, weight).argmax()]))


def _column_edges(pieces: Pieces) -> tuple[Floats, Floats]:
    """How far the lines reach that are near a piece in reading order, and above or below it."""
    places = np.arange(-_NEIGHBOURS, len(pieces.x0) + _NEIGHBOURS).clip(0, len(pieces.x0) - 1)
    x0, x1 = (sliding_window_view(edge[places], len(pieces.x0)) for edge in (pieces.x0, pieces.x1))
    in_column = (x0 <= pieces.x1) & (x1 >= pieces.x0)
    return np.where(in_column, x0, pieces.x0).min(axis=0), np.where(in_column, x1, pieces.x1).max(axis=0)


def _wraps(reading: Reading, pieces: Pieces, body: Body, drop: Floats, right: Floats, scanned: Flags) -> Flags:
    """Whether each piece is the next line of the one before."""
    size, larger = pieces.size, pieces.size > _LARGER * body.size
    alike = abs(size - before(size, 0)) < np.where(scanned, 0.15, 0.06) * size
    alike &= abs(pieces.bold - before(pieces.bold, 0)) < 0.7
    for column in (reading.font, reading.colour):
        main = column[pieces.main]
        alike &= (main == before(main, 0)) | (column[pieces.start] == column[pieces.start - 1])
    near = (drop > 0.6 * size) & (drop < np.maximum(1.12 * body.pitch, np.where(larger, 1.6, 1.3)) * size)
    after_cut = before(abs(drop) < 0.3 * size, False) & (before(before(pieces.run_in, False), False) | larger)
    near &= (pieces.x0 < before(pieces.x1, 0)) & (pieces.x1 > before(pieces.x0, 0)) | after_cut
    # A line ends where the next word does not fit, unless the next sentence or a short title is meant to stand apart.
    full = before(right - pieces.x1, 0) < pieces.first_word_width + 2.5 * size
    goes_on = (pieces.first_class == LOWER) | before((pieces.last_code[:, None] == _GOES_ON).any(axis=1), False)
    long_enough = before(pieces.characters, 0) > 22
    # The spaces of a justified title are wide enough to pass for gaps between cells.
    stretched = larger & (abs(drop) < 0.3 * size) & (abs(pieces.x0 - before(pieces.x1, 0) - size) < size)
    return alike & (near & (full & long_enough | goes_on | larger) | stretched) & ~starts_with_bullet(pieces)


def _part_title_lines(joined: Flags, reading: Reading, pieces: Pieces, body: Body) -> None:
    """A company's name, a statement's title and its date are often stacked in one style."""
    for piece in np.flatnonzero(joined & ((pieces.size > _LARGER * body.size) | (pieces.bold > 0.5))).tolist():
        above, text = (reading.text(pieces.start[line], pieces.end[line]) for line in (piece - 1, piece))
        if LEGAL_FORM.search(above) or STATEMENT.match(text) or (STATEMENT.match(above) and PERIOD.match(text)):
            joined[piece] = text[0].islower() and not PERIOD.match(text)


def _mend_at_enumerators(
    joined: Flags, reading: Reading, pieces: Pieces, body: Body, drop: Floats, beside: Flags, scanned: Flags
) -> None:
    """Start a block at each enumerator, and join one that stands alone to its title."""
    second = np.minimum(pieces.start + 1, pieces.end - 1)
    may_be_numbered = (pieces.digits > 0) | ~reading.space[pieces.start] & reading.space[second]
    alone = (pieces.characters <= 14) & (pieces.words <= 2) & ~beside & (after(pieces.first_class, OTHER) >= LOWER)
    # Below "Chapter 2" the title may be larger, and further down than a next line would be.
    title_below = (after(pieces.size, 0) > 0.8 * pieces.size) & (after(pieces.bold, 0) > pieces.bold - 0.5)
    title_below &= after(pieces.size, 0) > np.minimum(0.95 * pieces.size, 1.1 * body.size)
    title_below &= (after(drop, np.inf) > 0) & (after(drop, np.inf) < 3.5 * after(pieces.size, 0))
    title_beside = after(beside, False) & (after(pieces.x0, 0) - pieces.x1 < 9 * pieces.size)
    for piece in np.flatnonzero(joined & may_be_numbered | alone & (title_beside | title_below)).tolist():
        start = pieces.start[piece]
        text = reading.text(start, min(start + 9, pieces.end[piece]))
        if not (enumerator := parse_enumerator(text, bool(scanned[piece]))):
            continue
        if enumerator.length < len(text):
            firm = enumerator.closed or len(enumerator.numberings[0].numbers) > 1
            joined[piece] &= not (firm and (text[enumerator.length].isupper() or pieces.first_class[piece] != UPPER))
        elif alone[piece] and (title_beside[piece] or (enumerator.keyword and title_below[piece])):
            following = reading.text(pieces.start[piece + 1], pieces.end[piece + 1])
            joined[piece], joined[piece + 1] = False, not parse_enumerator(following) and following[-1] != "."
