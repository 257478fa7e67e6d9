"""Sets of tokens, as sorted lists of half-open ranges that neither overlap nor touch."""

from collections.abc import Iterable, Sequence
from typing import Any

Ranges = list[tuple[int, int]]
RangesLike = Iterable[Sequence[int]]


def union(*sets: RangesLike) -> Ranges:
    """Also puts any ranges in order."""
    merged: Ranges = []
    for start, end in sorted((start, end) for ranges in sets for start, end in ranges if start < end):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def subtract(ranges: RangesLike, holes: RangesLike) -> Ranges:
    left: Ranges = []
    ahead = union(holes)[::-1]
    for start, end in union(ranges):
        while ahead and ahead[-1][0] < end:
            hole_start, hole_end = ahead[-1]
            if hole_start > start:
                left.append((start, hole_start))
            start = max(start, hole_end)
            if hole_end > end:
                break
            ahead.pop()
        if start < end:
            left.append((start, end))
    return left


def intersect(first: RangesLike, second: RangesLike) -> Ranges:
    first = union(first)
    return subtract(first, subtract(first, second))


def covers(ranges: RangesLike, start: int, end: int) -> bool:
    return any(first <= start and end <= last for first, last in ranges)


def overlaps(ranges: RangesLike, start: int, end: int) -> bool:
    return any(first < end and start < last for first, last in ranges)


def size(ranges: RangesLike) -> int:
    return sum(end - start for start, end in ranges)


def from_mask(mask: Any) -> Ranges:
    """The runs of true values in a NumPy array."""
    import numpy as np

    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
