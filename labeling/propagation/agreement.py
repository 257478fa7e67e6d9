"""Weighs each span against the rest of its document: rivals for its tokens, and other values of its type."""

import numpy as np

from labeling.propagation.arrays import Floats, Ints, group_max, logit, mix, numbered, range_sums, ranks, spread
from labeling.propagation.kinship import Kin
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.spans import Evidence, Spans, text_keys


class Habits:
    """How people label each type: how many values a document has, and whether every mention gets a label."""

    def __init__(self, lessons: Lessons, kin: Kin) -> None:
        layout, types = lessons.layout, lessons.type_count
        documents = len(layout.cases)
        cell = layout.document[lessons.start] * types + lessons.type
        value = mix(text_keys(layout, lessons.start, lessons.end), cell)
        _, first = np.unique(value, return_index=True)
        values = np.bincount(cell[first], minlength=documents * types).reshape(documents, types)
        checked = lessons.checked_share()[:, lessons.group] > 0.8
        present = (values > 0) & checked
        self.documents = (values > 0).sum(axis=0)
        self.single = ((values == 1) & checked).sum(axis=0) / (present.sum(axis=0) + 1)
        self.usual = present.sum(axis=0) / (checked.sum(axis=0) + 1)
        in_family = np.zeros((2, documents, types))
        np.add.at(in_family[0], kin.family, present)
        np.add.at(in_family[1], kin.family, checked)
        self.usual_in_family = (in_family[0] + 0.5 * self.usual) / (in_family[1] + 0.5)

        label, start = _mentions(layout, lessons.start[first], lessons.end[first])
        kinds = lessons.type[first][label]
        others = (start != lessons.start[first][label]) & lessons.checked[start, lessons.group[kinds]]
        labelled = np.bincount(kinds[others], (lessons.inside[start] == kinds)[others], types)
        self.every_mention = (labelled + 0.5) / (np.bincount(kinds[others], minlength=types) + 1)

    def ask(self, layout: Layout, kin: Kin, spans: Spans, score: Floats) -> Evidence:
        count, types = len(spans), spans.type
        chance = spans.share_among_rivals(score)
        document = layout.document[spans.start]
        text = numbered(mix(text_keys(layout, spans.start, spans.end), document))
        value, field = numbered(mix(text, types)), numbered(mix(document, types))
        # A single token may recur by chance.
        telling = np.where(spans.end - spans.start > 1, 1, 0.5)

        echo = _best_of_others(value, chance) * telling
        best_of_value = group_max(value, chance, count)
        leads_value = ranks(value, chance) == 0
        values = np.where(leads_value, chance, 0)
        other_type = (np.bincount(text, values, count)[text] - best_of_value[value]).clip(0, 1) * telling
        one, other = spans.overlapping()
        same_type = types[one] == types[other]
        here = np.bincount(one[same_type], values[other[same_type]], count)
        elsewhere = (np.bincount(field, values, count)[field] - best_of_value[value] - here).clip(0)
        likeness = kin.closeness[document]
        usual = likeness * self.usual_in_family[kin.family[document], types] + (1 - likeness) * self.usual[types]
        single = self.single[types]
        return {
            "own": logit(chance, 1e-6),
            "own_high": np.maximum(logit(chance, 1e-6), 0),
            "echo": echo,
            "echo_habit": echo * logit(self.every_mention[types], 0.05),
            "echo_as_other_type": other_type,
            "outdone": single * np.minimum(elsewhere, 1),
            "usual": usual,
            "best_of_needed": usual * chance / (chance + elsewhere + here + 0.02),
        }


def _mentions(layout: Layout, start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every place in a span's own document that has its text: the span's number, and a start."""
    keys = mix(layout.text, layout.document)
    candidates = np.flatnonzero(np.isin(keys, keys[start]))
    candidates = candidates[np.argsort(keys[candidates], kind="stable")]
    span, found = spread(*(np.searchsorted(keys[candidates], keys[start], side) for side in ("left", "right")))
    first = candidates[found]
    last = np.minimum(first + (end - start)[span], layout.size)
    same = text_keys(layout, first, last) == text_keys(layout, start, end)[span]
    same &= range_sums(layout.opens, first + 1, last) == 0
    return span[same], first[same]


def _best_of_others(groups: Ints, values: Floats) -> Floats:
    first = ranks(groups, values) == 0
    best, second = group_max(groups, values, len(groups)), group_max(groups[~first], values[~first], len(groups))
    return np.where(first, second[groups], best[groups])
