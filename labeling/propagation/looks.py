"""Compares a span as a whole with the labels of its type: its shape, its length and how it sits in its lines."""

import numpy as np

from labeling.propagation.arrays import Flags, Ints, changes, mix, range_sums
from labeling.propagation.context import Context
from labeling.propagation.layout import Gap, Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.spans import Evidence, Spans, text_keys
from labeling.propagation.tallies import Rate, Tally
from labeling.propagation.vocabulary import Kind, text_keys_of

_OPENING, _CLOSING = text_keys_of("(["), text_keys_of(")]")


class Looks:
    def __init__(self, sources: Context, lessons: Lessons) -> None:
        types, count = lessons.type, lessons.type_count
        self._labels = np.bincount(types, minlength=count)
        sizes = np.log(lessons.end - lessons.start)
        self._size = np.bincount(types, sizes, count) / np.maximum(self._labels, 1)
        squares = np.bincount(types, (sizes - self._size[types]) ** 2, count)
        self._size_spread = np.sqrt((squares + 0.4) / (self._labels + 1))
        self._forms = {
            name: Tally(keys, types, np.ones((len(types), 1), bool), np.zeros_like(lessons.group))
            for name, keys in _forms(lessons.layout, lessons.start, lessons.end).items()
        }

        self._line_ends = Rate(
            _leads(sources, lessons.start, types), sources.layout.gap_after[lessons.end - 1] >= Gap.CELL
        )

    def ask(self, context: Context, spans: Spans) -> Evidence:
        layout, start, end, types = context.layout, spans.start, spans.end, spans.type
        closes = self._line_ends.chance(_leads(context, start, types), 0.5).clip(0.02, 0.98)
        evidence = {}
        for name, keys in _forms(layout, start, end).items():
            hits, _ = self._forms[name].counts(keys, np.arange(len(spans)), types)
            evidence[f"{name}_met"] = hits > 0
            evidence[name] = np.log((hits + 0.5) / (self._labels[types] + 1))
        deviation = (np.log(end - start) - self._size[types]) / self._size_spread[types]
        whole = (layout.gap[start] >= Gap.CELL) & (layout.gap_after[end - 1] >= Gap.CELL)
        brackets = np.isin(layout.text, _OPENING).astype(np.int64) - np.isin(layout.text, _CLOSING)
        glued = np.append(_glued(layout), False)
        return evidence | {
            "too_short": np.log1p(np.minimum(deviation, 0) ** 2),
            "too_long": np.log1p(np.maximum(deviation, 0) ** 2),
            "whole_lines": whole,
            "line_end": np.log(np.where(layout.gap_after[end - 1] >= Gap.CELL, np.maximum(closes, 0.3), 1 - closes)),
            "one_whole_line": whole & (layout.line[start] == layout.line[end - 1]) & (end - start > 1),
            "open_bracket": range_sums(brackets, start, end) != 0,
            "mixed_styles": range_sums(changes(layout.style) & ~layout.scanned, start + 1, end) > 0,
            "cuts_word": glued[start] | glued[end],
        }


def _leads(context: Context, start: Ints, types: Ints) -> list[Ints]:
    opening = mix(types, context.layout.gap[start] >= Gap.CELL)
    return [opening, *(mix(opening, key) for key in context.left(start, 1, 3))]


def _glued(layout: Layout) -> Flags:
    """Whether each token forms one word with the token before."""
    in_word = (layout.kind != Kind.MARK) | layout.is_joint
    return (layout.gap == Gap.NONE) & in_word & np.roll(in_word, 1)


def _forms(layout: Layout, start: Ints, end: Ints) -> dict[str, Ints]:
    """A wrong boundary shows at the frame's edges, and a wrong slot in whether there are digits and letters at all."""
    edges = np.where(layout.kind == Kind.MARK, layout.outline, layout.kind)
    holds = (range_sums(marks, start, end) > 0 for marks in (layout.kind == Kind.NUMBER, layout.is_word))
    turns = mix(np.roll(layout.outline, 1), layout.outline) * changes(layout.outline)
    return {
        "frame": mix(edges[start], edges[end - 1], *holds),
        "outline": mix(layout.outline[start], range_sums(turns, start + 1, end)),
        "text": mix(text_keys(layout, start, end), 0),
    }
