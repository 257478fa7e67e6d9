"""Lets the sources that have a span's very slot overrule the weighed evidence."""

import numpy as np

from labeling.propagation.arrays import Floats, Ints, mix, pick
from labeling.propagation.context import Context
from labeling.propagation.kinship import Kin
from labeling.propagation.lessons import Lessons
from labeling.propagation.spans import Spans
from labeling.propagation.tallies import Tally
from labeling.propagation.vocabulary import Kind

# What all other evidence counts for, against one source's word on the slot.
OTHER_EVIDENCE = 0.5


class Votes:
    def __init__(self, sources: Context, lessons: Lessons, kin: Kin) -> None:
        tokens = lessons.taught
        facts = (lessons.starting[tokens], lessons.checked[tokens], lessons.group)
        self._tallies = [Tally(keys, *facts) for keys in _slots(sources, kin, tokens)]

    def limit(self, context: Context, kin: Kin, spans: Spans, chance: Floats) -> Floats:
        """Votes only lower a chance: they say where a label starts, and nothing of where it ends."""
        voted = chance
        for tally, keys in zip(self._tallies, _slots(context, kin, spans.start), strict=True):
            hits, trials = tally.counts(keys, np.arange(len(spans)), spans.type)
            voted = (hits + OTHER_EVIDENCE * voted) / (trials + OTHER_EVIDENCE)
        return np.minimum(chance, voted)


def _slots(context: Context, kin: Kin, tokens: Ints) -> list[Ints]:
    """Keys for each token's slot within its template, and within its author's documents."""
    layout = context.layout
    line, document = layout.line[tokens], layout.document[tokens]
    slots = mix(
        context.window(context.unit[tokens], 4, 2),
        context.unit_start[context.unit[tokens]] == tokens,
        pick(layout.line_key, layout.caption[line]),
        kin.family[document],
    )
    authors = np.array([-case.id if case.author is None else case.author for case in layout.cases])
    # In a table the caption and the column tell the slot, whichever rows come before and after.
    caption = pick(layout.line_key, layout.caption[line])
    cell = mix(
        caption,
        layout.column[line],
        layout.column_from_right[line],
        tokens - layout.line_start[line] > 1,
        layout.kind[tokens],
        context.unit_start[context.unit[tokens]] == tokens,
    )
    cells = np.where(
        (caption != 0) & (layout.kind[tokens] == Kind.NUMBER) & (tokens - layout.line_start[line] < 2),
        mix(cell, kin.family[document]),
        slots,
    )
    return [cells, mix(slots, authors[document])]
