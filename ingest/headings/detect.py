"""Finds a filing's headings and their depths."""

from collections.abc import Sequence

import numpy as np

from ingest.headings.blocks import Blocks, after, find_blocks
from ingest.headings.depths import Look, assign_depths
from ingest.headings.enumerators import Numbering, resolve_numberings
from ingest.headings.evidence import Evidence, gather_evidence
from ingest.headings.model import current_model
from ingest.headings.pieces import Floats, Indices
from ingest.reading import Filing, Heading, PageKind, Reading

# In log-odds. Below even odds, since the bookmarks that the model learnt from leave out minor headings.
_THRESHOLD = -0.7
_BENEFIT_OF_THE_DOUBT = 4.0
_PULL_OF_KIN = 0.3


def find_headings(reading: Reading, page_kinds: Sequence[PageKind], shift: Floats | float = 0) -> list[Heading]:
    """The headings in the body of the annex pages, in reading order. `shift` is the neural signals' log-odds."""
    if not (found := examine(reading, page_kinds)):
        return []
    blocks, evidence = found
    return choose_headings(blocks, evidence, current_model().log_odds(evidence) + shift)


def examine(reading: Reading, page_kinds: Sequence[PageKind]) -> tuple[Blocks, Evidence] | None:
    """The annex's blocks and the evidence on them, if any of them could be a heading."""
    wanted = Filing(reading, page_kinds).in_annex[: reading.body_end]
    if not wanted.any():
        return None
    blocks = find_blocks(reading, wanted)
    return (blocks, gather_evidence(blocks)) if blocks.texts else None


def choose_headings(blocks: Blocks, evidence: Evidence, log_odds: Floats) -> list[Heading]:
    chosen = _without_repeats(_accepted(evidence, log_odds), blocks, evidence)
    enumerators = [blocks.enumerators[place] for place in chosen]
    numberings = resolve_numberings(enumerators)
    depths = assign_depths(_looks(evidence, chosen, numberings))
    starts = blocks.pieces.start[blocks.first[blocks.candidates[chosen]]].tolist()
    ends = blocks.pieces.end[blocks.last[blocks.candidates[chosen]]].tolist()
    return [
        Heading(start, _skip(blocks.reading, start, end, e.length if e else 0), end, depth, n.pattern if n else "")
        for start, end, depth, e, n in zip(starts, ends, depths, enumerators, numberings, strict=True)
    ]


def _accepted(evidence: Evidence, log_odds: Floats) -> Indices:
    odds, possible = log_odds.clip(-5, 5), ~evidence.ruled_out
    # Blocks that are set alike tend to be all headings or none.
    of_kin = np.bincount(evidence.kin, odds * possible) / np.bincount(evidence.kin, possible).clip(1)
    odds += _PULL_OF_KIN * (of_kin[evidence.kin] - odds)
    # The training documents hold few financial statements.
    odds += _BENEFIT_OF_THE_DOUBT * evidence.columns["part"]
    # A chapter's title is followed by a lesser heading, where the model looks for prose.
    over_heading = after(possible & (odds > _THRESHOLD), False) & (evidence.columns["size_over_next"] > 1.1)
    over_headings = np.bincount(evidence.kin, over_heading & (evidence.columns["repeats"] == 0))
    chapters = (over_headings >= 2) & (over_headings > np.bincount(evidence.kin) / 2)
    odds += _BENEFIT_OF_THE_DOUBT / 2 * chapters[evidence.kin]
    # Where notes 3 and 5 are headings, so is note 4, even if it opens a table.
    of_series = np.bincount(evidence.series, possible & (odds > _THRESHOLD)) / np.bincount(evidence.series).clip(1)
    odds += _BENEFIT_OF_THE_DOUBT * (of_series[evidence.series] >= 0.5)
    return np.flatnonzero(possible & (odds > _THRESHOLD))


def _looks(evidence: Evidence, chosen: Indices, numberings: list[Numbering | None]) -> list[Look]:
    names = ("size", "bold", "italic", "in_capitals", "coloured", "scanned", "part", "statement")
    columns = (*(evidence.columns[name] for name in names), evidence.page)
    rows = zip(*(column[chosen].tolist() for column in columns), numberings, strict=True)
    return [Look(size, bold > 0.5, italic > 0.5, *rest) for size, bold, italic, *rest in rows]


def _without_repeats(chosen: Indices, blocks: Blocks, evidence: Evidence) -> Indices:
    """A heading that is printed again at the top of the next page only continues its section."""
    latest: dict[int, str] = {}
    new = np.ones(len(chosen), bool)
    for index, (place, kin) in enumerate(zip(chosen.tolist(), evidence.kin[chosen].tolist(), strict=True)):
        new[index] = latest.get(kin) != blocks.texts[place] or evidence.columns["place_on_page"][place] > 2
        latest[kin] = blocks.texts[place]
    return chosen[new]


def _skip(reading: Reading, start: int, end: int, characters: int) -> int:
    """The first token after so many characters of the range's text."""
    while start < end and len(reading.words[start]) <= characters:
        characters -= len(reading.words[start]) + int(reading.space[start])
        start += 1
    return start
