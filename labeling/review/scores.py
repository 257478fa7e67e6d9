"""Compares two sets of labels on the same tokens, and says how far a sample's figures can be trusted."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from labeling import ranges
from labeling.knowledge import Key, Known

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% confidence interval."""

    value: float
    low: float
    high: float


def estimate(counts: Sequence[tuple[int, int]]) -> Estimate | None:
    """From each sampled document's hits and trials. None without a trial.

    Wilson's interval. The labels of one document tend to be right or wrong together, so the number of trials is
    first divided by the design effect: the variance between documents over that of independent trials.
    """
    trials = sum(count for _, count in counts)
    if not trials:
        return None
    share = sum(hits for hits, _ in counts) / trials
    size = float(trials)
    if 0 < share < 1 and len(counts) > 1:
        spread = sum((hits - share * count) ** 2 for hits, count in counts)
        variance = spread * len(counts) / (len(counts) - 1) / trials**2
        size /= max(1.0, variance * trials / (share * (1 - share)))
    centre = share + _Z**2 / (2 * size)
    margin = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    low, high = ((centre + sign * margin) / (1 + _Z**2 / size) for sign in (-1, 1))
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share))


def checked_in(keys: Iterable[Key], *checked: Known) -> set[Key]:
    """The labels in text that each of the people checked for that type. Elsewhere, silence means nothing."""
    left = set(keys)
    for known in checked:
        left = {
            (type_id, start, end) for type_id, start, end in left if ranges.covers(known.get(type_id, ()), start, end)
        }
    return left


@dataclass(frozen=True)
class Difference:
    """A stretch of one layer that two people labelled differently."""

    is_passage: bool
    start: int
    end: int
    first: list[Key]
    second: list[Key]


def differences(first: Collection[Key], second: Collection[Key], is_passage: Mapping[int, bool]) -> list[Difference]:
    """Labels that overlap make one difference, since they can only be settled together."""
    found: list[Difference] = []
    for key in sorted(set(first) ^ set(second), key=lambda key: (is_passage[key[0]], *key[1:], key[0])):
        layer, (_, start, end) = is_passage[key[0]], key
        if found and found[-1].is_passage == layer and start < found[-1].end:
            last = found.pop()
            found.append(Difference(layer, last.start, max(last.end, end), last.first, last.second))
        else:
            found.append(Difference(layer, start, end, [], []))
        (found[-1].first if key in first else found[-1].second).append(key)
    return found
