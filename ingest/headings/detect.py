"""Finds a filing's headings and their depths."""

from collections.abc import Sequence

import numpy as np

from ingest.headings.blocks import Blocks, find_blocks
from ingest.headings.depths import Look, assign_depths
from ingest.headings.enumerators import resolve_numberings
from ingest.headings.evidence import Evidence, gather_evidence
from ingest.headings.model import current_model
from ingest.headings.pieces import Floats, Indices
from ingest.reading import Filing, Heading, PageKind, Reading

_THRESHOLD = -0.7
_FAMILY_PULL = 0.3
_BENEFIT = 4.0


def find_headings(reading: Reading, page_kinds: Sequence[PageKind]) -> list[Heading]:
    """The headings in the body of the annex pages, in reading order."""
    if not (found := examine(reading, page_kinds)):
        return []
    blocks, evidence = found
    return choose_headings(blocks, evidence, current_model().log_odds(evidence))


def examine(reading: Reading, page_kinds: Sequence[PageKind]) -> tuple[Blocks, Evidence] | None:
    """The annex's blocks and the evidence on them, if any of them could be a heading."""
    wanted = Filing(reading, page_kinds).in_annex[: reading.body_end]
    if not wanted.any():
        return None
    blocks = find_blocks(reading, wanted)
    return (blocks, gather_evidence(blocks)) if blocks.texts else None


def choose_headings(blocks: Blocks, evidence: Evidence, log_odds: Floats) -> list[Heading]:
    # Blocks that are set alike tend to be all headings or none, so each is drawn towards its family's mean.
    odds, counted = log_odds.clip(-5, 5), ~evidence.ruled_out
    family = np.bincount(evidence.look, odds * counted) / np.maximum(np.bincount(evidence.look, counted), 1)
    odds = (1 - _FAMILY_PULL) * odds + _FAMILY_PULL * family[evidence.look]
    # The training documents hold few financial statements, so their titles get the benefit of the doubt.
    odds += _BENEFIT * evidence.columns["part"]
    # So does note 4 where notes 3 and 5 are headings, even if it opens a table.
    accepted = np.bincount(evidence.series, counted & (odds > _THRESHOLD)) / np.bincount(evidence.series).clip(1)
    odds += _BENEFIT * (accepted[evidence.series] >= 0.5)
    chosen = _without_repeats(np.flatnonzero(counted & (odds > _THRESHOLD)), blocks, evidence)
    enumerators = [blocks.enumerators[place] for place in chosen]
    numberings = resolve_numberings(enumerators)
    columns = {name: evidence.columns[name][chosen] for name in evidence.columns.keys() & set(Look._fields)}
    columns |= {name: columns[name] > share for name, share in (("bold", 0.5), ("italic", 0.5), ("capitals", 0.8))}
    columns["page"] = blocks.pieces.page[blocks.first[blocks.candidates[chosen]]]
    rows = zip(*(columns[name].tolist() for name in Look._fields[:-1]), numberings, strict=True)
    depths = assign_depths([Look(*row) for row in rows])
    starts = blocks.pieces.start[blocks.first[blocks.candidates[chosen]]].tolist()
    ends = blocks.pieces.end[blocks.last[blocks.candidates[chosen]]].tolist()
    return [
        Heading(start, _skip(blocks.reading, start, end, e.length if e else 0), end, depth, n.pattern if n else "")
        for start, end, depth, e, n in zip(starts, ends, depths, enumerators, numberings, strict=True)
    ]


def _without_repeats(chosen: Indices, blocks: Blocks, evidence: Evidence) -> Indices:
    """A heading that is printed again at the top of the next page only continues its section."""
    latest: dict[int, str] = {}
    new = np.ones(len(chosen), bool)
    for index, (place, look) in enumerate(zip(chosen.tolist(), evidence.look[chosen].tolist(), strict=True)):
        new[index] = latest.get(look) != blocks.texts[place] or evidence.columns["place_on_page"][place] > 2
        latest[look] = blocks.texts[place]
    return chosen[new]


def _skip(reading: Reading, start: int, end: int, characters: int) -> int:
    """The first token after so many characters of the range's text."""
    while start < end and len(reading.words[start]) <= characters:
        characters -= len(reading.words[start]) + int(reading.space[start])
        start += 1
    return start
