"""Decides which passages are accounted for, and which of the others most deserve a person's look."""

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, changes, group_max, key_of, mix, range_sums, ranks, spread
from labeling.propagation.layout import Gap, Layout
from labeling.propagation.model import Survey
from labeling.propagation.spans import Spans

# The summed chance of the spans on a token that were not proposed, from which its passage is unknown.
MOST_DOUBT = 0.03
MOST_NEW_SHARE = 0.3
LEADS_PER_DOCUMENT = 3
LEAST_LEAD = 0.02
_STOPS = [key_of(mark) for mark in ".!?;"]


class Passages:
    """Sentences, table rows and lines that stand alone. None cuts a proposed label."""

    def __init__(self, survey: Survey, spans: Spans, chance: Floats, chosen: Ints) -> None:
        self._context = context = survey.context
        layout = context.layout
        _, placed_tokens = spread(spans.start[chosen], spans.end[chosen])
        placed = np.zeros(layout.size, bool)
        placed[placed_tokens] = True
        begins = _sentence_starts(layout)
        begins[spread(spans.start[chosen] + 1, spans.end[chosen])[1]] = False
        self._passage = passage = np.cumsum(begins) - 1
        self.start = np.flatnonzero(begins)
        self.end = np.append(self.start[1:], layout.size)

        span, token = spread(spans.start, spans.end)
        doubt = np.bincount(token, chance[span], layout.size) * ~placed
        # A slot that the sources fill, and that has no label here.
        doubt = doubt + MOST_DOUBT * (survey.covered.slot & ~placed)
        doubtful = np.maximum.reduceat(doubt, self.start) >= MOST_DOUBT
        new = ~survey.covered.seen & ~placed[:, None]
        self._new = np.add.reduceat(new, self.start, axis=0, dtype=np.int64)
        self.known: Flags = ~doubtful[:, None] & (self._new <= MOST_NEW_SHARE * (self.end - self.start)[:, None])

        unsure = np.where(placed[spans.start] & (chance > 0.5), 0, chance)
        self._chance = group_max(passage[spans.start], unsure, len(self.start))
        self.likeliest_type = np.full(len(self.start), -1)
        best = (ranks(passage[spans.start], unsure) == 0) & (unsure >= LEAST_LEAD)
        self.likeliest_type[passage[spans.start[best]]] = spans.type[best]

    def known_tokens(self) -> Flags:
        """By token and group of types."""
        return self.known[self._passage]

    def leads(self, settled: Flags) -> tuple[Ints, Ints, Floats, Ints, Ints]:
        """The passages to look at: their starts, ends, scores, likeliest types and a key for the wording of each."""
        context = self._context
        # Where no span speaks for it, new wording alone counts a little: one-off text is where surprises are.
        score = self._chance + (1 - self._chance) * 0.05 * -np.expm1(-self._new.max(axis=1) / 15)
        is_open = range_sums(~settled, self.start, self.end) > 0
        score = np.where(is_open & (~self.known.all(axis=1) | (self._chance >= MOST_DOUBT)), score, 0)
        document = context.layout.document[self.start]
        rows = np.flatnonzero((ranks(document, score) < LEADS_PER_DOCUMENT) & (score >= LEAST_LEAD))
        layout = context.layout
        wording = range_sums(layout.word * (layout.is_word & (layout.commonness > 0)), self.start[rows], self.end[rows])
        lone = range_sums(layout.text, self.start[rows], self.end[rows])
        wording = np.where(wording == 0, lone, wording)
        return self.start[rows], self.end[rows], score[rows].round(2), self.likeliest_type[rows], wording


def _sentence_starts(layout: Layout) -> Flags:
    after_stop = np.roll(np.isin(layout.text, _STOPS), 1) & (layout.gap != Gap.NONE)
    return after_stop | (layout.gap == Gap.LINE)
