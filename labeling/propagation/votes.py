"""Lets the sources that have a span's very slot overrule the weighed evidence."""

import numpy as np

from labeling.propagation.arrays import Floats, Ints, mix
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
    line, document, unit = layout.line[tokens], layout.document[tokens], context.unit[tokens]
    place = mix(layout.caption_key[line], context.unit_start[unit] == tokens, kin.family[document])
    in_wording = mix(place, context.window(unit, 4, 2))
    # In a table the caption and the column tell a number's slot, whichever rows come before and after.
    in_table = mix(place, layout.column[line], layout.column_from_right[line])
    is_cell = (layout.caption_key[line] != 0) & (layout.kind[tokens] == Kind.NUMBER)
    is_cell &= tokens - layout.line_start[line] < 2
    authors = np.array([-case.id if case.author is None else case.author for case in layout.cases])
    return [np.where(is_cell, in_table, in_wording), mix(in_wording, authors[document])]
