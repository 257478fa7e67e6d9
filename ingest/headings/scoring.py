"""Compares found headings with true ones, as FinTOC does."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from ingest.headings.outlines import Entry
from ingest.masking import fold

ALIKE = 85


class Scores(NamedTuple):
    title_f1: float
    toc: float  # the harmonic mean of that and the share of true headings found at their depth


def bare(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def score_outline(truth: Sequence[Entry], found: Sequence[Entry]) -> Scores:
    """Titles match on the same page, whatever their case, spacing and punctuation."""
    missed = [Entry(bare(text), depth, page) for text, depth, page in truth]
    right = at_depth = 0
    for entry in found:
        text = bare(entry.text)
        on_page = [(ratio(true.text, text), true) for true in missed if true.page == entry.page]
        likeness, best = max(on_page, key=lambda pair: pair[0], default=(0, entry))
        if likeness >= ALIKE:
            missed.remove(best)
            right += 1
            at_depth += best.depth == entry.depth
    if not at_depth:
        return Scores(2 * right / max(len(truth) + len(found), 1), 0.0)
    f1, depths = 2 * right / (len(truth) + len(found)), at_depth / len(truth)
    return Scores(f1, 2 * f1 * depths / (f1 + depths))
