"""The words that surround a span, as bags in which a missing or an extra word costs only itself."""

from typing import NamedTuple

import numpy as np

from labeling.propagation.arrays import Floats, Ints, mix, numbered, pick, spread
from labeling.propagation.context import Context

UNITS_COMPARED = 10


class Clues(NamedTuple):
    span: Ints
    key: Ints
    symbol: Ints
    weight: Floats

    def take(self, rows: Ints) -> "Clues":
        return Clues(self.span[rows], self.key[rows], self.symbol[rows], self.weight[rows])


def surroundings(context: Context, start: Ints, end: Ints) -> dict[str, Clues]:
    layout = context.layout
    caption = layout.caption[layout.line[start]]
    return {
        "before": _in_reading_order(context, context.unit[start], -1),
        "after": _in_reading_order(context, context.unit[end - 1], 1),
        "row": _words(context, pick(layout.line_start, caption), pick(layout.line_end, caption)),
        "heading": _words(context, layout.heading_start[start], layout.heading_end[start]),
        "nearby": _on_the_page(context, start),
    }


def _in_reading_order(context: Context, units: Ints, direction: int) -> Clues:
    steps = np.arange(1, UNITS_COMPARED + 1)
    others = np.clip(units[:, None] + direction * steps, 0, len(context.symbol) - 1)
    rows, step = np.nonzero(
        (context.stretch[others] == context.stretch[units, None]) & (abs(others - units[:, None]) == steps)
    )
    symbols = context.symbol[others[rows, step]]
    # The nearest count once more where they stand at the same distance.
    close = step < 4
    keys = np.concatenate([mix(symbols, 0), mix(symbols[close], step[close] + 1)])
    weights = 0.8 ** np.concatenate([step, step[close]])
    return Clues(np.concatenate([rows, rows[close]]), keys, np.concatenate([symbols, symbols[close]]), weights)


def _words(context: Context, start: Ints, end: Ints) -> Clues:
    rows, tokens = spread(start, np.minimum(end, start + 12))
    mine = context.is_wording[tokens] & context.layout.is_word[tokens]
    words = context.layout.word[tokens[mine]]
    return Clues(rows[mine], words, words, np.ones(len(words)))


def _on_the_page(context: Context, start: Ints) -> Clues:
    """The words around, each with where it stands: what anchors a value on a form."""
    layout = context.layout
    anchors = np.flatnonzero(context.is_wording & layout.is_word)
    # In ten-thousandths of a page, with a page's worth of room between pages.
    height = numbered(layout.sheet) * 20000 + ((layout.top + layout.bottom) * 5000).astype(np.int64)
    anchors = anchors[np.argsort(height[anchors], kind="stable")]
    rows, found = spread(*np.searchsorted(height[anchors], [height[start] - 550, height[start] + 250]))
    tokens = anchors[found]
    across, down = layout.x0[tokens] - layout.x0[start][rows], (height[tokens] - height[start][rows]) / 10000
    close = (abs(across) < 0.3) & (tokens != start[rows])
    rows, words, across, down = rows[close], layout.word[tokens[close]], across[close], down[close]
    level = np.sign(np.rint(down / 0.012)).astype(np.int64)
    # Two grids, half a cell apart, so that a small shift never loses a word in both.
    cell = [np.floor(across / 0.12 + shift).astype(np.int64) * 2 + n for n, shift in enumerate((0.25, 0.75))]
    keys = np.concatenate([mix(words, level, column) for column in cell])
    weights = np.exp(-abs(across) / 0.2 - abs(down) / 0.03)
    return Clues(np.tile(rows, 2), keys, np.tile(words, 2), np.tile(weights, 2))
