"""Mends words that a line's end broke in two."""

from dataclasses import replace

import numpy as np

from ingest.readers.languages import is_common_word
from ingest.reading import Reading

# A hyphen before one of these stands for a shared ending, as in "Lohn- und Gehaltskosten".
_CONJUNCTIONS = frozenset(["und", "oder", "bzw", "sowie", "and", "or", "et", "ou"])
_PREFIXES = frozenset(["non", "sous", "ci", "long", "short", "self", "semi", "quasi", "vice", "third", "year"])


def mend_hyphenation(reading: Reading, pages: set[int]) -> Reading:
    """Join the halves, on the given pages. The hyphen stays when it belongs to the word, as in "Esch-sur-Alzette"."""
    words, space = reading.words, reading.space
    ends = [
        start - 1 for start in reading.line_starts[1:-1] if words[start - 1] == "-" and 1 < start < reading.body_end
    ]
    breaks = [at for at in ends if not space[at - 1] and reading.page[at] in pages and _carries_on(reading, at)]
    if not breaks:
        return reading
    lower = list(map(str.lower, words))
    broken = {index for at in breaks for index in (at - 1, at, at + 1)}
    known = {word for index, word in enumerate(lower) if index not in broken}
    compounds = {
        (lower[at - 1], lower[at + 1]) for at in range(1, len(words) - 1) if words[at] == "-" and at not in broken
    }
    keep, space, box = np.ones(len(words), bool), space.copy(), reading.box.copy()
    for at in breaks:
        left, right = lower[at - 1], lower[at + 1]
        if right in _CONJUNCTIONS and left + right not in known:
            continue
        space[at] = False
        in_chain = words[at - 2] == "-" or words[at + 2 : at + 3] == ["-"]
        can_break = left.isalpha() and right.isalpha() and (words[at + 1].islower() or left + right in known)
        two_words = left in _PREFIXES or (min(len(left), len(right)) > 3 and left in known and right in known)
        spelled_so = (left, right) in compounds or (in_chain and (is_common_word(left) or is_common_word(right)))
        if can_break and len(left) > 1 and (left + right in known or not (spelled_so or two_words)):
            keep[at] = False
            box[at - 1, 2] = box[at, 2]
    return replace(reading, space=space, box=box).take(np.flatnonzero(keep))


def _carries_on(reading: Reading, at: int) -> bool:
    """Whether the next token starts a later line, and is not the next cell of a row."""
    (x0, top, _, _), (_, _, hyphen_x1, hyphen_bottom) = reading.box[at + 1].tolist(), reading.box[at].tolist()
    same_row = reading.page[at] == reading.page[at + 1] and x0 > hyphen_x1 and abs(top - hyphen_bottom) < 0.04
    before, after = reading.words[at - 1], reading.words[at + 1]
    # Figures carry on a code such as "L-1234". Joined to a word, an amount would seem to have a minus sign.
    fits = after[0].isalpha() or (after.isalnum() and before[0].isupper())
    return not same_row and before[-1].isalpha() and fits
