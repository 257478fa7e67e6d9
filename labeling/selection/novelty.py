"""The passages that a document was picked for."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from ingest.reading import Filing
from labeling import ranges
from labeling.selection.phrases import Hashes, readable, sampled_phrases

# Below this, what is unseen in a passage is mostly its names and other values.
_UNSEEN_SHARE = 0.3
_SHORTEST_PASSAGE = 40
_LONGEST_PASSAGE = 160


def new_ranges(
    filing: Filing, seen: Callable[[Hashes], NDArray[np.bool_]], left_out_titles: Collection[str] = ()
) -> ranges.Ranges:
    """The passages in which much of the wording is unseen. One with no phrase to judge by goes with the whole."""
    wanted = readable(filing, left_out_titles)
    hashes, tokens = sampled_phrases(filing, wanted)
    starts = _passage_starts(filing)
    passages = np.searchsorted(starts, tokens, "right") - 1
    phrases = np.bincount(passages, minlength=len(starts))
    unseen = np.bincount(passages, ~seen(hashes), len(starts))
    is_new = np.where(phrases > 0, unseen >= _UNSEEN_SHARE * phrases, unseen.sum() >= _UNSEEN_SHARE * phrases.sum())
    return ranges.from_mask(np.repeat(is_new, np.diff([*starts, len(wanted)])) & wanted)


def _passage_starts(filing: Filing) -> list[int]:
    """Sections, with the long ones cut at a line's end: a sentence's too, where there is one."""
    reading = filing.reading
    headings = {heading.start for heading in filing.headings}
    heading_ends = {heading.end for heading in filing.headings}
    starts = [0]
    for line in reading.line_starts[1:-1]:
        length = line - starts[-1]
        new_section = (line in headings and line not in heading_ends) or line == reading.body_end
        new_sentence = length >= _SHORTEST_PASSAGE and reading.words[line - 1].endswith(".")
        if new_section or new_sentence or length >= _LONGEST_PASSAGE:
            starts.append(line)
    return starts
