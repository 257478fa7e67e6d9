"""Finds token ranges of one reading in another reading of the same pages."""

from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz, utils

from ingest.reading import Box, Reading
from labeling import ranges
from labeling.annotation.changes import Mark, Work

# Two runs of OCR may spell one value differently, but a label that reads quite otherwise needs a person.
_LEAST_LIKENESS = 70


def relocate(work: Work, old: Reading, new: Reading) -> tuple[Work, list[Mark]]:
    """The work as it falls on the new reading, and the labels that found no place there."""
    moved = Work(work.is_passage, new.text)
    strays, doubted = [], []
    for mark in sorted(work.labels.values(), key=lambda mark: mark.key):
        found = _tokens_under(old, new, mark.start, mark.end)
        place = _one_piece(new, found)
        fits = place and _reads_alike(new.text(*place), old.text(mark.start, mark.end), mark.correction)
        if place and fits and not moved.clash((mark.type_id, *place)):
            moved.labels[mark.type_id, *place] = replace(mark, start=place[0], end=place[1])
        else:
            strays.append(mark)
            doubted += _tokens_touching(old, new, mark.start, mark.end)
    for type_id, start, end in work.rejections:
        place = _one_piece(new, _tokens_under(old, new, start, end))
        if place and (type_id, *place) not in moved.labels:
            moved.rejections.add((type_id, *place))
    # Text that only the new reading has, and text where a stray label stood, are unknown.
    for checked in {tuple(checked) for checked in work.checked.values()}:
        found = ranges.union(*(_tokens_under(old, new, start, end) for start, end in checked))
        types = [type_id for type_id, other in work.checked.items() if tuple(other) == checked]
        moved.checked |= dict.fromkeys(types, ranges.subtract(found, doubted))
    moved.doubted = ranges.union(doubted, *(_tokens_touching(old, new, *each) for each in work.doubted))
    return moved, strays


def boxes_on(old: Reading, new: Reading, start: int, end: int) -> list[tuple[int, Box]]:
    """Where a range of the old reading lies on the new one's pages, which may be turned otherwise."""
    found = []
    for page, box in old.boxes(start, end):
        if page <= len(new.pages):
            for _ in range((new.pages[page - 1].turn - old.pages[page - 1].turn) // 90 % 4):
                box = (1 - box[3], box[0], 1 - box[1], box[2])
            found.append((page, box))
    return found


def _tokens_under(old: Reading, new: Reading, start: int, end: int) -> ranges.Ranges:
    boxes = boxes_on(old, new, start, end)
    return ranges.union((token, token + 1) for page, box in boxes for token in new.tokens_in(page, box))


def _tokens_touching(old: Reading, new: Reading, start: int, end: int) -> ranges.Ranges:
    touched = np.zeros(len(new), bool)
    for page, box in boxes_on(old, new, start, end):
        touched |= (new.page == page) & (new.box[:, :2] < box[2:]).all(axis=1) & (new.box[:, 2:] > box[:2]).all(axis=1)
    return ranges.from_mask(touched)


def _one_piece(reading: Reading, found: ranges.Ranges) -> tuple[int, int] | None:
    return found[0] if len(found) == 1 and reading.can_label(*found[0]) else None


def _reads_alike(text: str, before: str, correction: str) -> bool:
    likeness = (fuzz.ratio(text, other, processor=utils.default_process) for other in (before, correction) if other)
    return max(likeness) >= _LEAST_LIKENESS
