"""What people have said of the sources' tokens, for the types of one layer."""

from collections.abc import Sequence

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, spread
from labeling.propagation.layout import Layout

# A document's place in the batch, and a range of its tokens.
Places = tuple[tuple[int, int, int], ...]


class Lessons:
    """Types are numbered by their place in `type_ids`. Those that were checked in the same text form a group."""

    def __init__(self, layout: Layout, type_ids: Sequence[int]) -> None:
        self.layout = layout
        self.type_ids = list(type_ids)
        self.type_count = len(type_ids)
        self.start, self.end, self.type = place_marks(layout, type_ids, "labels")
        label, token = spread(self.start, self.end)
        self.inside = np.full(layout.size, -1)
        self.inside[token] = self.type[label]
        self.starting, self.ending = np.full(layout.size, -1), np.full(layout.size, -1)
        self.starting[self.start] = self.ending[self.end - 1] = self.type

        groups: dict[tuple[Places, Places], int] = {}
        self.group = np.array([groups.setdefault(self._read_for(type_id), len(groups)) for type_id in type_ids])
        # Labels of one layer never overlap, so a label's tokens are settled for all of its types.
        self.settled: Flags = np.column_stack([layout.mask(checked) | (self.inside >= 0) for checked, _ in groups])
        self.checked: Flags = self.settled | np.column_stack([layout.mask(rejected) for _, rejected in groups])
        # A label in unchecked text comes without the counter-examples that would say how far it generalises.
        read = np.column_stack([layout.mask(checked) for checked, _ in groups])
        self.in_checked_text: Flags = read[self.start, self.group[self.type]]
        self.ever_read = read.any(axis=0)
        self.taught = np.flatnonzero(self.checked.any(axis=1))

    def checked_share(self) -> Floats:
        """By document and group of types."""
        document, count = self.layout.document, len(self.layout.cases)
        sizes = np.maximum(np.bincount(document, minlength=count), 1)
        return np.column_stack([np.bincount(document, column, count) / sizes for column in self.checked.T])

    def _read_for(self, type_id: int) -> tuple[Places, Places]:
        cases = list(enumerate(self.layout.cases))
        checked = tuple((n, start, end) for n, case in cases for start, end in case.checked.get(type_id, ()))
        rejected = tuple((n, m.start, m.end) for n, case in cases for m in case.rejections if m.type_id == type_id)
        return checked, rejected


def place_marks(layout: Layout, type_ids: Sequence[int], which: str) -> tuple[Ints, Ints, Ints]:
    """The starts, ends and types of the cases' labels or rejections that lie wholly in the batch, in order."""
    number = {type_id: place for place, type_id in enumerate(type_ids)}
    rows = [
        (place, mark.start, mark.end, number[mark.type_id])
        for place, case in enumerate(layout.cases)
        for mark in getattr(case, which)
        if mark.type_id in number
    ]
    documents, first, last, types = np.array(sorted(rows), np.int64).reshape(-1, 4).T
    starts, ends = layout.locate(documents, first), layout.locate(documents, last)
    whole = ends - starts == last - first
    return starts[whole], ends[whole], types[whole]
