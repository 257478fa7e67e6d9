"""Picks the spans to propose: the likeliest that overlap neither each other nor people's decisions."""

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, mix, range_sums, ranks
from labeling.propagation.lessons import Lessons, place_marks
from labeling.propagation.spans import Spans

LEAST_SUGGESTED = 0.15


def overruled(spans: Spans, people: Lessons) -> Flags:
    start, end, types = place_marks(people.layout, people.type_ids, "rejections")
    rejected = np.isin(mix(spans.start, spans.end, spans.type), mix(start, end, types))
    settled = people.settled
    touched = [range_sums(column, spans.start, spans.end) > 0 for column in settled.T]
    return rejected | np.array(touched)[people.group[spans.type], np.arange(len(spans))]


def choose(spans: Spans, chance: Floats) -> Ints:
    rows = np.flatnonzero(chance >= LEAST_SUGGESTED)
    one, other = spans.bare().take(rows).overlapping()
    rank = ranks(np.zeros(len(rows), np.int64), chance[rows])
    undecided, chosen = np.ones(len(rows), bool), np.zeros(len(rows), bool)
    while undecided.any():
        winners = undecided.copy()
        winners[one[undecided[other] & (rank[other] < rank[one])]] = False
        chosen |= winners
        undecided &= ~winners
        undecided[one[winners[other]]] = False
    return rows[chosen][np.argsort(spans.start[rows[chosen]])]
