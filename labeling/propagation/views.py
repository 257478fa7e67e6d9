"""Ways of describing a token's place. Each gives keys from the general to the particular, for a `Chain`."""

from collections.abc import Callable, Iterator

import numpy as np

from labeling.propagation.arrays import Ints, mix, pick, spread
from labeling.propagation.context import Context
from labeling.propagation.layout import Gap

View = Callable[[Context, Ints], list[Ints]]


def kind(context: Context, tokens: Ints) -> list[Ints]:
    return [mix(context.layout.kind[tokens], 0)]


def opening(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    outline = mix(layout.outline[tokens], layout.gap[tokens])
    return [outline, mix(outline, layout.shape[tokens], context.is_wording[tokens])]


def closing(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    outline = mix(layout.outline[tokens], layout.gap_after[tokens])
    return [outline, mix(outline, layout.shape[tokens], context.is_wording[tokens])]


def word(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    looks = mix(layout.outline[tokens], layout.in_stock_phrase[tokens], context.is_wording[tokens])
    return [
        looks,
        mix(looks, layout.shape[tokens], layout.commonness[tokens]),
        mix(layout.word[tokens], layout.shape[tokens]),
    ]


def before(context: Context, tokens: Ints) -> list[Ints]:
    kinds = context.layout.kind[tokens]
    return [mix(key, kinds) for key in context.left(tokens, 1, 2, 3, 5, 8)]


def after(context: Context, tokens: Ints) -> list[Ints]:
    kinds = context.layout.kind[tokens]
    return [mix(key, kinds) for key in context.right(tokens, 1, 2, 3, 5, 8)]


def lead_in(context: Context, tokens: Ints) -> list[Ints]:
    """Like `before`, for a value that looks unlike any so far."""
    return [mix(key, 0) for key in context.left(tokens, 2, 3, 5)]


def lead_out(context: Context, tokens: Ints) -> list[Ints]:
    return [mix(key, 0) for key in context.right(tokens, 2, 3, 5)]


def row(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    line = layout.line[tokens]
    caption = mix(_start(context, tokens), layout.caption_key[line])
    cell = mix(caption, layout.column[line], layout.column_from_right[line])
    return [caption, cell, mix(cell, pick(layout.line_key, layout.column_head[line]))]


def column(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    line = layout.line[tokens]
    head = mix(_start(context, tokens), pick(layout.line_key, layout.column_head[line]))
    return [head, mix(head, layout.caption_key[line])]


def above(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    line = layout.above[layout.line[tokens]]
    one = mix(_start(context, tokens), pick(layout.line_key, line))
    return [one, mix(one, pick(layout.line_key, pick(layout.above, line, -1)))]


def place(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    line = layout.line[tokens]
    style = mix(_start(context, tokens), layout.style[tokens], context.is_wording[tokens])
    region = mix(style, (layout.top[tokens] * 5).astype(int), np.minimum(layout.page[tokens], 3), layout.column[line])
    return [style, region]


def pairs(context: Context, tokens: Ints) -> list[Ints]:
    layout = context.layout
    earlier, later = np.maximum(tokens - 1, 0), np.minimum(tokens + 1, layout.size - 1)
    joined = [layout.gap[tokens] < Gap.CELL, layout.gap_after[tokens] < Gap.CELL]
    outlines = mix(layout.outline[tokens], layout.outline[earlier] * joined[0], layout.outline[later] * joined[1])
    return [outlines, mix(layout.word[tokens], layout.word[earlier] * joined[0], layout.word[later] * joined[1])]


def edge_after(context: Context, tokens: Ints) -> list[Ints]:
    """For whether a label that holds the token ends with it."""
    layout = context.layout
    return _edge(context, tokens, np.minimum(tokens + 1, layout.size - 1), layout.gap_after[tokens])


def edge_before(context: Context, tokens: Ints) -> list[Ints]:
    return _edge(context, tokens, np.maximum(tokens - 1, 0), context.layout.gap[tokens])


def cues(context: Context, tokens: Ints) -> Iterator[tuple[str, Ints, Ints]]:
    """Words to the left and to the right: the place in `tokens` that each belongs to, and a key."""
    layout = context.layout
    words = np.flatnonzero(context.is_wording & layout.is_word)
    place = np.searchsorted(words, tokens)
    sides = {
        "before": (np.maximum(place - 5, 0), place),
        "after": (place, np.minimum(place + 3, len(words))),
    }
    for name, (first, last) in sides.items():
        rows, found = spread(first, last)
        cue, token = words[found], tokens[rows]
        mine = context.stretch[context.unit[cue]] == context.stretch[context.unit[token]]
        yield name, rows[mine], mix(layout.word[cue[mine]], layout.kind[token[mine]])


def _edge(context: Context, tokens: Ints, beyond: Ints, gap: np.ndarray) -> list[Ints]:
    layout = context.layout
    near = gap < Gap.CELL
    general = mix(gap, context.is_wording[beyond] * near, layout.kind[beyond] * near)
    outlines = mix(general, layout.outline[beyond] * near, layout.outline[tokens])
    own = layout.word[tokens] * (layout.commonness[tokens] > 0)
    return [general, outlines, mix(general, own), mix(outlines, layout.word[beyond] * near)]


def _start(context: Context, tokens: Ints) -> Ints:
    layout = context.layout
    return layout.kind[tokens] * 2 + (layout.line_start[layout.line[tokens]] == tokens)
