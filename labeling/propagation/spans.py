"""Candidate labels, each with named pieces of evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labeling.propagation.arrays import Flags, Floats, Ints, mix, range_sums, spread
from labeling.propagation.layout import Layout

Evidence = dict[str, NDArray[Any]]
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Calibration:
    second_look: Weights
    in_document: Weights
    # The share of sure labels that people agree with. No evidence foretells where they differ among themselves.
    reliability: float


@dataclass(frozen=True)
class Spans:
    start: Ints
    end: Ints
    type: Ints
    evidence: Evidence = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: Ints | Flags) -> "Spans":
        evidence = {name: values[rows] for name, values in self.evidence.items()}
        return Spans(self.start[rows], self.end[rows], self.type[rows], evidence)

    def adding(self, evidence: Evidence) -> "Spans":
        return replace(self, evidence=self.evidence | evidence)

    def bare(self) -> "Spans":
        return replace(self, evidence={})

    def overlapping(self) -> tuple[Ints, Ints]:
        """Every pair that shares a token, both ways round."""
        order = np.argsort(self.start, kind="stable")
        one, other = spread(np.arange(1, len(order) + 1), np.searchsorted(self.start[order], self.end[order]))
        return order[np.concatenate([one, other])], order[np.concatenate([other, one])]

    def share_among_rivals(self, score: Floats) -> Floats:
        """Each span's chance, given log-odds and that at most one of the spans on its tokens is right."""
        one, other = self.overlapping()
        odds = np.exp(np.clip(score, -30, 30).astype(float))
        return odds / (1 + odds + np.bincount(one, odds[other], len(odds)))


def weigh(evidence: Evidence, weights: Weights) -> Floats:
    """Log-odds from whichever of the weighted pieces are at hand."""
    score = np.full(len(next(iter(evidence.values()))), weights["bias"], np.float32)
    for name, weight in weights.items():
        if name in evidence:
            score += np.float32(weight) * evidence[name]
    return score


def text_keys(layout: Layout, start: Ints, end: Ints) -> Ints:
    return range_sums(layout.text, start, end)


def value_keys(layout: Layout, start: Ints, end: Ints, types: Ints) -> Ints:
    """The same for spans of one text and type in one document."""
    return mix(text_keys(layout, start, end), types, layout.document[start])
