"""Tells an author's standing text from what is particular to one company."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ingest.masking import fold_word
from ingest.reading import Filing

_PHRASE_TOKENS = 3
# Not a majority, since an author uses some passages for only some companies.
_LEAST_SHARE = 0.25

Span = tuple[int, int]


def _pieces(filing: Filing) -> dict[Span, tuple[str, ...]]:
    """The annex's phrases and whole lines. Values stay as they are: they are what is particular."""
    words, in_annex = tuple(map(fold_word, filing.reading.words)), filing.in_annex.tolist()
    phrases = ((start, start + _PHRASE_TOKENS) for start in range(len(words) - _PHRASE_TOKENS + 1))
    spans = (*phrases, *pairwise(filing.reading.line_starts))
    return {(start, end): words[start:end] for start, end in spans if in_annex[start]}


def boilerplate_in(filing: Filing, peers: Sequence[Filing]) -> list[Span]:
    """The token ranges that filings for other companies have too."""
    pieces, seen = _pieces(filing), Counter[tuple[str, ...]]()
    own = set(pieces.values())
    for peer in peers:
        seen.update(own.intersection(_pieces(peer).values()))
    least = max(1, _LEAST_SHARE * len(peers))
    runs: list[Span] = []
    for start, end in sorted(span for span, piece in pieces.items() if seen[piece] >= least):
        if runs and start <= runs[-1][1]:
            runs[-1] = runs[-1][0], max(end, runs[-1][1])
        else:
            runs.append((start, end))
    # The punctuation and initials inside an address or a name are no boilerplate.
    return [(start, end) for start, end in runs if any(len(word) > 2 for word in filing.reading.words[start:end])]
