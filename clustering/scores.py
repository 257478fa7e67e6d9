"""Scores one grouping of documents against another."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import comb


@dataclass(frozen=True)
class Scores:
    documents: int
    true_groups: int
    found_groups: int
    overlap: float  # the mean, over documents, of the Jaccard index of its true and its found group
    rand: float
    ari: float
    purity: float  # the share of documents that belong to their found group's largest true group


def score(true: Sequence[Hashable], found: Sequence[Hashable | None]) -> Scores:
    """Takes each document's two groups. One whose found group is None stands alone."""
    groups = [object() if group is None else group for group in found]
    both, in_true, in_found = Counter(zip(true, groups, strict=True)), Counter(true), Counter(groups)
    shared, true_pairs, found_pairs = (sum(comb(n, 2) for n in sizes.values()) for sizes in (both, in_true, in_found))
    pairs = comb(len(true), 2)
    chance = true_pairs * found_pairs / pairs if pairs else 0
    room = (true_pairs + found_pairs) / 2 - chance
    largest: dict[Hashable, int] = {}
    for (_, group), count in both.items():
        largest[group] = max(largest.get(group, 0), count)
    return Scores(
        documents=len(true),
        true_groups=len(in_true),
        found_groups=len(in_found),
        overlap=sum(n * n / (in_true[t] + in_found[f] - n) for (t, f), n in both.items()) / len(true),
        rand=(pairs + 2 * shared - true_pairs - found_pairs) / pairs if pairs else 1.0,
        ari=(shared - chance) / room if room else 1.0,
        purity=sum(largest.values()) / len(true),
    )
