"""Cuts a filing into sentences, table rows and headings: the units that a training format keeps or drops."""

from collections.abc import Iterable
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from ingest.reading import Filing, Reading
from labeling.export.layout import running_pieces

_STOPS = frozenset(".!?")
# In widths of the page: how much earlier than its neighbours a paragraph's last line ends, at least.
_SHORT_BY = 0.12


def sentence_edges(
    filing: Filing, labels: Iterable[tuple[int, int]], max_tokens: int, by_page: bool = False
) -> NDArray[np.intp]:
    """Where each starts, and then the number of tokens. No label is cut, so one that is longer stays longer."""
    reading = filing.reading
    free = np.ones(len(reading) + 1, bool)
    for start, end in labels:
        free[start + 1 : end] = False
    cut = np.zeros(len(reading) + 1, bool)
    if len(reading):
        cut[_after_full_stops(reading)] = True
        cut[_new_blocks(reading)] = True
        cut[[edge for heading in filing.headings for edge in (heading.start, heading.end)]] = True
        cut[[start for start, _ in running_pieces(reading)]] = True
        cut[1:-1] |= np.diff(reading.page if by_page else filing.in_annex).astype(bool)
    cut[[0, -1]] = True
    cut &= free
    edges = np.flatnonzero(cut)
    for index in np.flatnonzero(np.diff(edges) > max_tokens).tolist():
        _shorten(int(edges[index]), int(edges[index + 1]), reading, max_tokens, free, cut)
    return np.flatnonzero(cut)


def _after_full_stops(reading: Reading) -> list[int]:
    words = reading.words
    stops = compress(count(1), map(_STOPS.__contains__, words[1:-1]))
    return [
        stop + 1
        for stop in stops
        if words[stop + 1][:1].isupper() and reading.space[stop] and not _may_be_abbreviated(words[stop - 1])
    ]


def _may_be_abbreviated(word: str) -> bool:
    """Such as M., Mme., or the day in 4. April."""
    return len(word) < 4 and word.isalnum() and (len(word) < 3 or word.istitle())


def _new_blocks(reading: Reading) -> list[int]:
    """Lines that start a paragraph or a table's row."""
    starts = np.array(reading.line_starts[:-1])
    left, top, _, bottom = reading.box[starts].T
    right = np.maximum.reduceat(reading.box[:, 2], starts)
    height = bottom - top
    beside = (np.abs(np.diff(top)) < height[:-1] / 2) | ((np.diff(top) < 0) & (left[1:] > right[:-1]))
    widest = np.maximum(np.concatenate([right[:1], right[:-2]]), right[1:])
    ended = (
        (right[:-1] < widest - _SHORT_BY)
        | (left[:-1] > right[1:])
        | (top[1:] - bottom[:-1] > height[:-1])
        | np.concatenate([[False], beside[:-1] & (left[1:-1] > left[2:] + _SHORT_BY)])
    )
    return [start for start in starts[1:][ended & ~beside].tolist() if not reading.words[start][:1].islower()]


def _shorten(
    start: int, end: int, reading: Reading, max_tokens: int, free: NDArray[np.bool_], cut: NDArray[np.bool_]
) -> None:
    while end - start > max_tokens:
        places = np.flatnonzero(free[start + 1 : start + max_tokens + 1]) + start + 1
        line_starts = places[reading.line[places] != reading.line[places - 1]]
        if len(places):
            start = int((line_starts if len(line_starts) else places)[-1])
        else:
            start += 1 + int(free[start + 1 :].argmax())
        cut[start] = True
