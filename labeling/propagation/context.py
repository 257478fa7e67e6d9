"""Tells a template's wording from the values in it, and gives each token's context with the values masked."""

import numpy as np

from labeling.propagation.arrays import Ints, KeyIndex, changes, mix, range_sums
from labeling.propagation.layout import Gap, Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.vocabulary import Kind

REACH = 8
_EDGE, _MID_VALUE = 11, 12


def find_wording(lessons: Lessons) -> KeyIndex:
    """The words that several documents have, and that the sources mostly have outside their labels."""
    layout = lessons.layout
    eligible = (layout.kind != Kind.NUMBER) & (layout.commonness > 0)
    words, word = np.unique(layout.word[eligible], return_inverse=True)
    settled = np.bincount(word, lessons.settled[eligible].any(axis=1), len(words))
    outside = 1 - np.bincount(word, (lessons.inside >= 0)[eligible], len(words)) / np.maximum(settled, 1)
    is_mark = np.bincount(word, layout.kind[eligible] == Kind.MARK, len(words)) > 0
    return KeyIndex(words[(outside >= 0.5) | (is_mark & (outside >= 0.1))])


class Context:
    """A word of the wording is one unit, and so is a whole value, so that contexts match whatever its length."""

    def __init__(self, layout: Layout, wording: KeyIndex) -> None:
        self.layout = layout
        self.is_wording = wording.holds(layout.word)
        lower = layout.kind == Kind.LOWER
        self._begins = changes(self.is_wording, lower) | self.is_wording | (layout.gap >= Gap.CELL)
        self._ends = np.append(self._begins[1:], True)
        self.unit = np.cumsum(self._begins) - 1
        self.unit_start = first = np.flatnonzero(self._begins)
        self.unit_end = np.append(first[1:], layout.size)
        numeric = range_sums(layout.kind == Kind.NUMBER, first, self.unit_end) > 0
        value = np.where(numeric, Kind.NUMBER, layout.kind[first])
        self.symbol = np.where(self.is_wording[first], layout.word[first], value)
        opens = layout.opens[first]
        self.stretch = np.cumsum(opens)
        self._left = _running_keys(self.symbol, opens)
        self._right = [keys[::-1] for keys in _running_keys(self.symbol[::-1], np.append(opens[1:], True)[::-1])]

    def left(self, tokens: Ints, *depths: int) -> list[Ints]:
        """For each depth, a key for that many units before each token."""
        unit, within = self.unit[tokens], ~self._begins[tokens] * _MID_VALUE
        return [self._left[depth - 1][unit] + within for depth in depths]

    def right(self, tokens: Ints, *depths: int) -> list[Ints]:
        unit, within = self.unit[tokens], ~self._ends[tokens] * _MID_VALUE
        return [self._right[depth - 1][unit] + within for depth in depths]

    def window(self, units: Ints, before: int, after: int) -> Ints:
        """A key for each unit together with so many on either side."""
        left = self._left[before - 1][units] if before else 0
        right = self._right[after - 1][units] if after else 0
        return mix(self.symbol[units], left, right)


def _running_keys(symbols: Ints, opens: np.ndarray) -> list[Ints]:
    keys, opening = [], np.flatnonzero(opens)
    key = np.zeros(len(symbols), np.int64)
    for _ in range(REACH):
        key = np.roll(mix(symbols, key), 1)
        key[opening] = _EDGE
        keys.append(key)
    return keys
