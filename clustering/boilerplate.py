"""Tells an author's standing text from what is particular to one company."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ingest.masking import fold
from ingest.reading import Filing

_RUN = 3
# Not a majority, since an author uses some passages for only some companies.
_LEAST_SHARE = 0.25


def _phrases(filing: Filing) -> list[tuple[str, ...]]:
    """The phrase that starts at each token. Values stay as they are: they are what is particular."""
    words = list(map(fold, filing.reading.words))
    return list(zip(*(words[offset:] for offset in range(_RUN)), strict=False))


def _is_wording(phrase: tuple[str, ...]) -> bool:
    """Not the punctuation and initials inside an address or a name."""
    return sum(len(word) > 1 for word in phrase) >= 2


def _lines(filing: Filing) -> list[str]:
    return [fold(" ".join(filing.reading.words[start:end])) for start, end in pairwise(filing.reading.line_starts)]


def boilerplate_in(filing: Filing, peers: Sequence[Filing]) -> NDArray[np.bool_]:
    """For each token, whether it lies in a phrase, or a whole line, that filings for other companies have too."""
    seen: Counter[object] = Counter()
    for peer in peers:
        seen.update({*_phrases(peer), *_lines(peer)})
    least = max(1, _LEAST_SHARE * len(peers))
    standing = np.array([seen[line] >= least for line in _lines(filing)], bool)[filing.reading.line]
    starts = np.flatnonzero([seen[phrase] >= least and _is_wording(phrase) for phrase in _phrases(filing)])
    for offset in range(_RUN):
        standing[starts + offset] = True
    return standing
