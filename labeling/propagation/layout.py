"""The annex tokens of several documents as one set of columns, with how each stands to its neighbours on the page."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain, compress

import numpy as np

from labeling.propagation.arrays import (
    Flags,
    Ints,
    changes,
    group_max,
    key_of,
    last_marked,
    mix,
    next_marked,
    pick,
    range_sums,
    spread,
)
from labeling.propagation.documents import Case
from labeling.propagation.vocabulary import Kind, Vocabulary

LINES_SEARCHED_UPWARDS = 10
LONGEST_YEAR_HEAD = 5
# A year alone, in a date in figures, or in a code such as FY2021.
_YEAR = re.compile(r"(?:\d\d?[/.-]\d\d?[/.-]|[A-Z]{1,2})?(19[5-9]\d|20\d\d)(?:[.-]\d\d?[.-]\d\d?)?")
_SHORT_YEAR = re.compile(r"(?:\d\d?[/.-]\d\d?[/.-]|FY)(\d\d)")
_BULLETS = [key_of(mark) for mark in "•-·*◦▪■●‣"]


class Gap(IntEnum):
    """What parts a token from the one before. A line that merely wraps counts as a space."""

    NONE = 0
    SPACE = 1
    CELL = 2
    LINE = 3


class Period(IntEnum):
    """Of a cell under one of several years."""

    NONE = 0
    LATEST = 1
    EARLIER = 2


class Layout:
    """Nothing here depends on labels. Indices count through the whole batch, and -1 stands for none."""

    def __init__(self, cases: Sequence[Case], vocabulary: Vocabulary) -> None:
        self.cases = cases
        readings = [case.filing.reading for case in cases]
        lengths = np.array([len(reading) for reading in readings])
        self._offsets = np.cumsum(lengths) - lengths
        kept = np.concatenate([_in_play(case) for case in cases])
        self._kept = np.flatnonzero(kept)

        def column(name: str) -> np.ndarray:
            return np.concatenate([getattr(reading, name) for reading in readings])[self._kept]

        self.size = len(self._kept)
        self.document = np.repeat(np.arange(len(cases)), lengths)[self._kept]
        self.token = self._kept - self._offsets[self.document]
        words = list(compress(chain.from_iterable(reading.words for reading in readings), kept.tolist()))
        self.text, self.word, self.shape, self.outline, self.kind, self.commonness = vocabulary.describe(words)
        self.x0, self.top, self.x1, self.bottom = np.ascontiguousarray(column("box").T)
        self.page = column("page")
        self.stream = column("stream")
        scanned = [np.array([False, *(page.source == "ocr" for page in r.pages)])[r.page] for r in readings]
        self.scanned = np.concatenate(scanned)[self._kept]
        fonts = [np.array([key_of(font) for font in reading.fonts], np.int64)[reading.font] for reading in readings]
        self.style = mix(np.concatenate(fonts)[self._kept], np.rint(column("size")).astype(int), column("bold"))
        # No label and no context reaches from one stretch into the next.
        self.opens = changes(
            self.document, self.stream, self.page * (self.stream > 0), self.token - np.arange(self.size)
        )
        self.in_stock_phrase = vocabulary.in_stock_phrase(self.word, self.opens)
        self.sheet = self.document << 16 | self.page
        self.is_word = (self.kind == Kind.CAPITAL) | (self.kind == Kind.LOWER)
        if self.size:
            self._find_lines(changes(column("line")) | self.opens)
            self._find_gaps(column("space"))
            self._find_headings()
            self._tell_marks_apart()
            self._date_columns(words)

    def locate(self, documents: Ints, tokens: Ints) -> Ints:
        """Where documents' own token indices fall in the batch. One that was left out falls on the next kept."""
        return np.searchsorted(self._kept, self._offsets[documents] + tokens)

    def _find_lines(self, begins: Flags) -> None:
        self.line = np.cumsum(begins) - 1
        self.line_start = first = np.flatnonzero(begins)
        self.line_end = np.append(first[1:], self.size)
        self._left, self._right = np.minimum.reduceat(self.x0, first), np.maximum.reduceat(self.x1, first)
        lengths = self.line_end - first
        self._middle = np.add.reduceat(self.top + self.bottom, first) / (2 * lengths)
        self._height = np.maximum(np.add.reduceat(self.bottom - self.top, first) / lengths, 0.004)
        self.line_key = range_sums(self.word * (self.is_word & (self.commonness > 0)), first, self.line_end)
        sheet = self.sheet[first]

        downwards = np.lexsort((self._middle, sheet))
        new_row = changes(sheet[downwards])
        new_row[1:] |= np.diff(self._middle[downwards]) > 0.5 * self._height[downwards][1:]
        self.row = np.empty(len(first), np.int64)
        self.row[downwards] = np.cumsum(new_row) - 1
        order = np.lexsort((self._left, self.row))
        place = np.argsort(order)
        row_start, row_end = last_marked(new_row), np.append(next_marked(new_row)[1:], len(order))
        self.column = place - row_start[place]
        self.column_from_right = row_end[place] - 1 - place

        has_words = range_sums(self.is_word, first, self.line_end) > 0
        worded = np.append(-1, last_marked(has_words[order])[:-1])
        # The nearest cell with words to the left, the nearest line above, and the nearest with words above.
        self.caption = pick(order, np.where(worded >= row_start, worded, -1), -1)[place]
        self.caption_key = pick(self.line_key, self.caption)
        self.above = np.full(len(first), -1)
        waiting = np.arange(len(first))
        for step in range(1, LINES_SEARCHED_UPWARDS + 1):
            other = row_start[place[waiting]] - step
            on_page = (other >= 0) & (sheet[order[np.maximum(other, 0)]] == sheet[waiting])
            waiting, other = waiting[on_page], order[other[on_page]]
            over = (self._left[other] < self._right[waiting]) & (self._right[other] > self._left[waiting])
            self.above[waiting[over]] = other[over]
            waiting = waiting[~over]
        self.column_head = _climb(self.above, has_words)

    def _find_gaps(self, space: Flags) -> None:
        first = self.line_start
        self.gap = np.append(Gap.LINE, space[:-1]).astype(np.int8)
        margin = group_max(self.document[first], self._right, len(self.cases))[self.document[first]]
        before = np.arange(len(first)) - 1
        drop = self._middle - self._middle[before]
        next_page = self.page[first] > self.page[first[before]]
        follows = next_page | ((drop > 0) & (drop < 2 * self._height) & (self.column[before] == 0))
        no_room = self._right[before] + (self.x1 - self.x0)[first] + 0.04 > margin
        is_prose = (self._right - self._left)[before] > 0.4
        unfinished = next_page & (self.kind[first - 1] != Kind.MARK)
        wraps = follows & (no_room | unfinished) & is_prose & (self.style[first] == self.style[first - 1])
        self.gap[first] = np.where(self.row == self.row[before], Gap.CELL, np.where(wraps, Gap.SPACE, Gap.LINE))
        self.gap[self.opens] = Gap.LINE
        self.gap_after = np.append(self.gap[1:], np.int8(Gap.LINE))

    def _tell_marks_apart(self) -> None:
        """The hyphen in a name is not the dash of a list, while one list's dash is another's bullet."""
        is_mark = self.kind == Kind.MARK
        self.is_joint = is_mark & (self.gap == Gap.NONE) & (self.gap_after == Gap.NONE)
        self.is_joint &= ~np.roll(is_mark, 1) & ~np.roll(is_mark, -1)
        is_bullet = np.isin(self.word, _BULLETS) & (self.line_start[self.line] == np.arange(self.size))
        self.gap[is_bullet] = np.maximum(self.gap[is_bullet], np.where(self.column[self.line[is_bullet]], 0, Gap.LINE))
        self.gap_after[:-1] = self.gap[1:]
        for keys in (self.word, self.shape, self.outline):
            keys[self.is_joint] = mix(keys[self.is_joint], 1)
            keys[is_bullet] = _BULLETS[0]

    def _date_columns(self, words: list[str]) -> None:
        """Masking hides which of a table's columns is the latest year's, so each line remembers it."""
        is_short = self.line_end - self.line_start <= LONGEST_YEAR_HEAD
        numbers = np.flatnonzero((self.kind == Kind.NUMBER) & is_short[self.line])
        years = np.fromiter((_year_in(words[token]) for token in numbers.tolist()), np.int64, len(numbers))
        year = group_max(self.line[numbers], years, len(self.row))
        latest, earliest = (
            group_max(self.row, year, len(year)),
            -group_max(self.row[year > 0], -year[year > 0], len(year), -9999),
        )
        is_head = (year > 0) & (latest > earliest)[self.row]
        head = _climb(self.above, is_head)
        self.period = pick(np.where(year == latest[self.row], Period.LATEST, Period.EARLIER), head, Period.NONE)

    def _find_headings(self) -> None:
        rows = [(n, h.title_start, h.end) for n, case in enumerate(self.cases) for h in case.filing.headings]
        documents, starts, ends = np.array(rows, np.int64).reshape(-1, 3).T
        starts, ends = self.locate(documents, starts), self.locate(documents, ends)
        starts, ends = starts[starts < ends], ends[starts < ends]
        end_of = np.zeros(self.size, np.int64)
        end_of[starts] = ends
        latest = last_marked(end_of > 0)
        mine = (latest >= 0) & (self.document[latest] == self.document) & (self.stream == 0)
        self.heading_start, self.heading_end = latest * mine, end_of[latest] * mine

    def mask(self, ranges: Sequence[tuple[int, int, int]]) -> Flags:
        """The tokens in any of these: a document's place in the batch, and a range of its own tokens."""
        documents, starts, ends = np.array(ranges, np.int64).reshape(-1, 3).T
        marks = np.zeros(self.size, bool)
        marks[spread(self.locate(documents, starts), self.locate(documents, ends))[1]] = True
        return marks


def _climb(above: Ints, wanted: Flags) -> Ints:
    """For each line, the nearest wanted one up its column."""
    found = above.copy()
    while len(onward := np.flatnonzero(~pick(wanted, found, True))):
        found[onward] = found[found[onward]]
    return found


def _year_in(word: str) -> int:
    """0 for none."""
    if found := _YEAR.fullmatch(word):
        return int(found[1])
    return 1950 + (int(found[1]) + 50) % 100 if (found := _SHORT_YEAR.fullmatch(word)) else 0


def _in_play(case: Case) -> Flags:
    marks = case.filing.in_annex.copy()
    for start, end in case.left_out:
        marks[start:end] = False
    return marks
