"""Decides which passages are accounted for, and which of the others most deserve a person's look."""

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, group_max, range_sums, ranks, spread
from labeling.propagation.layout import Gap, Layout
from labeling.propagation.model import Survey
from labeling.propagation.spans import Spans, text_keys
from labeling.propagation.vocabulary import Kind, text_keys_of

# The summed chance of the spans on a token that were not proposed, from which its passage is unknown.
MOST_DOUBT = 0.03
MOST_DOUBT_IF_SEEN = 0.12
SURE = 0.75
MOST_NEW_SHARE = 0.3
LEADS_PER_DOCUMENT = 3
LEAST_LEAD = 0.02
_STOPS = text_keys_of(".!?;")


class Passages:
    """Sentences, table rows and lines that stand alone. None cuts a proposed label."""

    def __init__(self, survey: Survey, spans: Spans, chance: Floats, chosen: Ints) -> None:
        self._layout = layout = survey.context.layout
        placed = np.zeros(layout.size, bool)
        placed[spread(spans.start[chosen], spans.end[chosen])[1]] = True
        begins = _sentence_starts(layout)
        begins[spread(spans.start[chosen] + 1, spans.end[chosen])[1]] = False
        self._passage = np.cumsum(begins) - 1
        self._start = np.flatnonzero(begins)
        self._end = np.append(self._start[1:], layout.size)

        span, token = spread(spans.start, spans.end)
        is_new = ~survey.covered.seen.any(axis=1)
        likely = np.bincount(token, chance[span], layout.size) >= np.where(is_new, MOST_DOUBT, MOST_DOUBT_IF_SEEN)
        new_value = is_new & ~survey.context.is_wording & (layout.kind <= Kind.CAPITAL)
        doubtful = np.logical_or.reduceat((likely | new_value | survey.covered.slot) & ~placed, self._start)
        # A suggestion may be in the wrong place, so that the rest of its passage is not sure either.
        doubtful[self._passage[spans.start[chosen[chance[chosen] < SURE]]]] = True
        # A few new words among checked ones are slips or small changes of wording.
        self._new = np.add.reduceat(~survey.covered.seen & ~placed[:, None], self._start, axis=0, dtype=np.int64)
        self._known = ~doubtful[:, None] & (self._new <= MOST_NEW_SHARE * (self._end - self._start)[:, None])
        # Words that were checked for other types only are no slips: nobody has looked at them for this one.
        self._known &= ~np.logical_or.reduceat(~survey.covered.seen & (~is_new & ~placed)[:, None], self._start, axis=0)

        passage = self._passage[spans.start]
        unsure = np.where(placed[spans.start] & (chance >= SURE), 0, chance)
        self._chance = group_max(passage, unsure, len(self._start))
        self._likeliest_type = np.full(len(self._start), -1)
        best = (ranks(passage, unsure) == 0) & (unsure >= LEAST_LEAD)
        self._likeliest_type[passage[best]] = spans.type[best]

    def known_tokens(self) -> Flags:
        """By token and group of types."""
        return self._known[self._passage]

    def leads(self, settled: Flags) -> tuple[Ints, Ints, Floats, Ints, Ints]:
        """The passages to look at: their starts, ends, scores, likeliest types and a key for the wording of each."""
        layout = self._layout
        # Where no span speaks for it, new wording alone counts a little: one-off text is where surprises are.
        score = self._chance + (1 - self._chance) * 0.05 * -np.expm1(-self._new.max(axis=1) / 15)
        score *= (range_sums(~settled, self._start, self._end) > 0) & ~self._known.all(axis=1)
        rows = np.flatnonzero((ranks(layout.document[self._start], score) < LEADS_PER_DOCUMENT) & (score >= LEAST_LEAD))
        start, end = self._start[rows], self._end[rows]
        wording = range_sums(layout.word * (layout.is_word & (layout.commonness > 0)), start, end)
        wording = np.where(wording == 0, text_keys(layout, start, end), wording)
        return start, end, score[rows].round(2), self._likeliest_type[rows], wording


def _sentence_starts(layout: Layout) -> Flags:
    after_stop = np.roll(np.isin(layout.text, _STOPS), 1) & (layout.gap != Gap.NONE)
    return after_stop | (layout.gap == Gap.LINE)
