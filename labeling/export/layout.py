"""A reading as one text, and the way between its offsets and the tokens."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.reading import Reading, Stream
from labeling import ranges
from labeling.ranges import Ranges, RangesLike

_SEPARATORS = np.array(["", " "], object)


def spelled(words: Sequence[str], spaces: NDArray[np.bool_]) -> str:
    pieces = [""] * (2 * len(words))
    pieces[::2] = words
    pieces[1::2] = _SEPARATORS[spaces.view(np.uint8)].tolist()
    return "".join(pieces)


def to_mask(tokens: RangesLike, size: int) -> NDArray[np.bool_]:
    mask = np.zeros(size, bool)
    for start, end in tokens:
        mask[start:end] = True
    return mask


def tokens_on(reading: Reading, page_numbers: Iterable[int]) -> Ranges:
    return ranges.union((part.start, part.stop) for number in page_numbers for part in reading.page_ranges(number))


def running_pieces(reading: Reading) -> Ranges:
    """The tokens of each header, footer and stamp."""
    first = reading.body_end
    changes = np.flatnonzero(np.diff(reading.page[first:]) | np.diff(reading.stream[first:])) + first + 1
    return list(pairwise([first, *changes.tolist(), len(reading)])) if first < len(reading) else []


class Gap(NamedTuple):
    """All the running text between two pages' bodies."""

    start: int
    end: int
    before: int  # the body token that it is written before


class Layout:
    """Pages follow each other, each as header, body, footer. Running text has lines of its own.

    Running text that would interrupt a label is written just after it, so that a label is always one slice of the
    text. Such a move shifts only the running text and the rest of that label.
    """

    def __init__(self, reading: Reading, labels: RangesLike = ()) -> None:
        self.reading = reading
        self.lengths = np.fromiter(map(len, reading.words), np.int64, len(reading))
        self._pieces = running_pieces(reading)
        self._widths = self.lengths + reading.space
        for _, end in self._pieces:
            self._widths[end - 1] = self.lengths[end - 1] + 1
        self._body_offsets = np.concatenate([[0], np.cumsum(self._widths[: reading.body_end])])
        self.gaps: list[Gap] = []
        self._gap_texts: list[str] = []
        self._find_gaps()
        self.step_around(labels)

    def _find_gaps(self) -> None:
        reading = self.reading
        firsts = [start for start, _ in self._pieces]
        next_pages = reading.page[firsts] + (reading.stream[firsts] != Stream.HEADER)
        places = np.searchsorted(reading.page[: reading.body_end], next_pages).tolist()
        for (start, end), before in zip(self._pieces, places, strict=True):
            line = spelled(reading.words[start : end - 1], reading.space[start : end - 1]) + reading.words[end - 1]
            if not self.gaps or self.gaps[-1].before != before:
                self.gaps.append(Gap(start, start, before))
                self._gap_texts.append("\n" if before else "")
            self.gaps[-1] = self.gaps[-1]._replace(end=end)
            self._gap_texts[-1] += line + "\n"

    def step_around(self, labels: RangesLike) -> None:
        """Move running text out of these token ranges."""
        places = [gap.before for gap in self.gaps]
        for start, end in sorted(map(tuple, labels)):
            if end <= self.reading.body_end:
                places = [end if start < place < end else place for place in places]
        self._place_gaps(places)

    def follow(self, text: str) -> bool:
        """Put the running text where an earlier export has it. False if that is not the text of this reading."""
        original = [gap.before for gap in self.gaps]
        places, written, place = [], 0, 0
        for gap, gap_text in zip(self.gaps, self._gap_texts, strict=True):
            place = max(place, gap.before)
            found = text.find(gap_text, int(self._body_offsets[place]) + written)
            place = max(place, min(int(np.searchsorted(self._body_offsets, found - written)), self.reading.body_end))
            places.append(place)
            written += len(gap_text)
        self._place_gaps(places)
        if self.text != text:
            self._place_gaps(original)
        return self.text == text

    def _place_gaps(self, places: Iterable[int]) -> None:
        self.gaps = [gap._replace(before=place) for gap, place in zip(self.gaps, places, strict=True)]
        vars(self).pop("text", None)
        runs, done = [], 0
        leads = np.zeros(len(self.reading), np.int64)
        for gap in self.gaps:
            runs += [np.arange(done, gap.before), np.arange(gap.start, gap.end)]
            leads[gap.start] = gap.before > 0
            done = gap.before
        self.order = np.concatenate([*runs, np.arange(done, self.reading.body_end)])
        self.starts = np.empty(len(self.reading), np.int64)
        self.starts[self.order] = np.cumsum((self._widths + leads)[self.order]) - self._widths[self.order]
        self.ends = self.starts + self.lengths

    @cached_property
    def text(self) -> str:
        body = spelled(self.reading.words[: self.reading.body_end], self.reading.space[: self.reading.body_end])
        pieces, done = [], 0
        for gap, gap_text in zip(self.gaps, self._gap_texts, strict=True):
            offset = int(self._body_offsets[gap.before])
            pieces += [body[done:offset], gap_text]
            done = offset
        return "".join([*pieces, body[done:]])

    def page_offsets(self) -> Ranges:
        """Pages tile the text. Each starts at its first token."""
        firsts = np.full(len(self.reading.pages) + 2, len(self.text))
        np.minimum.at(firsts, self.reading.page, self.starts)
        edges = np.minimum.accumulate(firsts[::-1])[::-1]
        return list(pairwise(edges[1:].tolist()))

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """Of one of the labels that the layout steps around."""
        return int(self.starts[start]), int(self.ends[end - 1])

    def offsets_of(self, tokens: RangesLike) -> Ranges:
        mask, order = to_mask(tokens, len(self.reading)), self.order
        return [(int(self.starts[order[a]]), int(self.ends[order[b - 1]])) for a, b in ranges.from_mask(mask[order])]

    def tokens_at(self, offsets: RangesLike) -> Ranges:
        """The tokens that any of the ranges of text touches."""
        mask = np.zeros(len(self.reading), bool)
        starts, ends = self.starts[self.order], self.ends[self.order]
        for start, end in ranges.union(offsets):
            mask[self.order[np.searchsorted(ends, start, "right") : np.searchsorted(starts, end)]] = True
        return ranges.from_mask(mask)

    def body_range(self, start: int, end: int) -> tuple[int, int] | None:
        """The body tokens that the offsets name if no running text interrupts them, and they fit those exactly."""
        first = int(np.searchsorted(self.starts[: self.reading.body_end], start))
        if first == self.reading.body_end or self.starts[first] != start:
            return None
        body_end = self._body_offsets[first] + end - start
        after = int(np.searchsorted(self._body_offsets, body_end))
        fits = first < after <= self.reading.body_end
        return (first, after) if fits and self._body_offsets[after - 1] + self.lengths[after - 1] == body_end else None
