"""The evidence on each candidate block, as named columns: its traits, its neighbours, its words and its kin."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ingest.headings import wording
from ingest.headings.blocks import Blocks
from ingest.headings.enumerators import Numbering, resolve_numberings
from ingest.headings.pieces import Flags, Floats, Indices
from ingest.headings.traits import Columns, group_by_style, measure_traits
from ingest.masking import NUMBER, bare_words

_OF_NEIGHBOURS = ("characters", "plain", "cells", "amounts_beside", "lower_start", "digits", "full_stop")
_OF_KIN = (
    *("gap_above", "gap_below", "characters", "cells", "full_stop", "colon", "lower_start", "in_sequence", "listed"),
    *("next_plain", "next_characters", "next_same_style", "repeats", "indent", "prominence_over_next"),
)


@dataclass(frozen=True)
class Evidence:
    columns: Columns
    titles: list[str]  # the texts without their enumerators
    page: Indices
    kin: Indices  # the same for candidates that are set and numbered alike
    series: Indices  # the same for candidates in one style whose numbers run on
    ruled_out: Flags


def gather_evidence(blocks: Blocks) -> Evidence:
    traits, at = measure_traits(blocks), blocks.candidates
    style, page = group_by_style(blocks, traits), blocks.pieces.page[blocks.first[at]]
    letters = np.add.reduceat(blocks.pieces.letters, blocks.first)
    titles = [text[e.length if e else 0 :] or text for text, e in zip(blocks.texts, blocks.enumerators, strict=True)]
    numberings = resolve_numberings(blocks.enumerators)
    columns = {name: column[at] for name, column in traits.items() if name != "x0"}
    columns["style_share"] = (np.bincount(style, letters) / max(letters.sum(), 1))[style[at]]
    columns |= _neighbours(traits, style, at)
    columns |= _numbering(blocks, numberings, style[at], np.cumsum(letters)[at] - letters[at], letters[at])
    columns |= _recurrence(blocks.texts, titles, page, columns)
    columns |= _parts(titles, page, columns)
    kin = _group_kin(columns, style[at], numberings)
    columns |= _of_kin(columns, kin, page)
    return Evidence(columns, titles, page, kin, columns.pop("series"), _rule_out(blocks.texts, columns))


def _found(search: Callable[[str], object], texts: list[str]) -> Flags:
    return np.fromiter(map(bool, map(search, texts)), bool, len(texts))


def _rule_out(texts: list[str], columns: Columns) -> Flags:
    """What is never a heading, however it is set."""
    unnumbered = columns["numbers"] == 0
    total = _found(wording.TOTAL.match, texts) & (
        (columns["rows_after_table"] < 3) | columns["in_row"] | (columns["words"] < 3)
    )
    within_table = (columns["rows_after_table"] == 1) & columns["over_table_row"] & (columns["next_amounts_beside"] > 0)
    table_row = total | (columns["amounts_beside"] > 1) | within_table & unnumbered & (columns["size"] < 1.15)
    company = _found(wording.LEGAL_FORM.search, [text[-12:] for text in texts])
    letterhead = company & unnumbered & (columns["place_on_page"] < 2)
    date = columns["key_length"] == 0
    worded = _found(wording.CAPTION.match, texts) | _found(wording.CONTINUED.search, texts)
    return worded | table_row | letterhead | date | columns["contents_entry"]


def _neighbours(traits: Columns, style: Indices, at: Indices) -> Columns:
    previous, following = np.maximum(at - 1, 0), np.minimum(at + 1, len(style) - 1)
    # Prose follows a heading soon, even where a subheading or a date comes first.
    prose = np.append(np.flatnonzero((traits["characters"] > 70) & (traits["cells"] == 1)), len(style) + 9)
    columns: Columns = {
        "blocks_to_prose": np.minimum(prose[np.searchsorted(prose, at, "right")] - at, 9),
        "between_rows": traits["in_row"][previous] & traits["in_row"][following],
    }
    for side, neighbour in (("previous", previous), ("next", following)):
        columns |= {f"{side}_{name}": traits[name][neighbour] for name in _OF_NEIGHBOURS}
        columns[f"{side}_same_style"] = style[neighbour] == style[at]
        columns[f"size_over_{side}"] = traits["size"][at] / traits["size"][neighbour]
        columns[f"prominence_over_{side}"] = traits["prominence"][at] - traits["prominence"][neighbour]
        columns[f"{side}_indent"] = traits["x0"][neighbour] - traits["x0"][at]
    return columns


def _numbering(
    blocks: Blocks, numberings: list[Numbering | None], style: Indices, offset: Indices, letters: Indices
) -> Columns:
    """Headings count up with text between them; list items count up without."""
    names = ("numbers", "keyword", "closed", "lettered", "follows", "followed", "has_child", "to_sibling")
    table = np.zeros((len(numberings), len(names)))
    follows, followed, has_child, to_sibling = table.T[4:]
    to_sibling[:] = -1
    series = np.arange(len(numberings))
    latest: dict[tuple[str, int, tuple[int, ...]], int] = {}
    parents: dict[tuple[int, ...], int] = {}
    for place, (numbering, enumerator) in enumerate(zip(numberings, blocks.enumerators, strict=True)):
        if not (numbering and enumerator):
            continue
        numbers, key = numbering.numbers, (numbering.series, int(style[place]))
        table[place, :4] = len(numbers), enumerator.keyword, enumerator.closed, numbering.series.strip("()").islower()
        if (sibling := latest.pop((*key, (*numbers[:-1], numbers[-1] - 1)), None)) is not None:
            follows[place] = followed[sibling] = True
            series[place] = series[sibling]
            to_sibling[place] = offset[place] - offset[sibling] - letters[sibling]
            to_sibling[sibling] = max(to_sibling[sibling], to_sibling[place])
        if numbers[:-1] in parents:
            follows[place] = has_child[parents[numbers[:-1]]] = True
        latest[*key, numbers] = parents[numbers] = place
    return dict(zip(names, table.T, strict=True)) | {"in_sequence": follows + followed, "series": series}


def _recurrence(texts: list[str], titles: list[str], page: Indices, columns: Columns) -> Columns:
    """Where else the same words stand."""
    keys = ["".join(bare_words(title.split()[:8])).replace(NUMBER, "") for title in titles]
    dots = _found(wording.LEADER_DOTS.search, texts)
    # On a contents page, most entries end in a page number and stand again further on.
    last_page = dict(zip(keys, page.tolist(), strict=True))
    ends_in_number = columns["digit_end"] | (columns["figures_beside"] == 1)
    pointing = np.bincount(page, ends_in_number & (np.array([last_page[key] for key in keys]) > page) | dots)[page]
    share = pointing / np.bincount(page)[page]
    entry = ends_in_number & (dots | (share > 0.5) & (pointing >= 4))
    listed = {key for key, is_entry in zip(keys, entry.tolist(), strict=True) if is_entry}
    # Running text that ingest did not recognise stands at one height on several pages.
    placed = list(zip(keys, np.rint(columns["height_on_page"] * 50).tolist(), strict=True))
    counts = Counter(placed)
    return {
        "key_length": np.minimum(list(map(len, keys)), 12),
        "upper_title": np.array([title[0].isupper() for title in titles]),
        "contents_entry": entry,
        "contents_page": share,
        "listed": np.array([key in listed for key in keys]) & ~entry,
        "repeats": np.array([counts[key] for key in placed]).clip(max=4) - 1,
    }


def _parts(titles: list[str], page: Indices, columns: Columns) -> Columns:
    """The titles of the parts of a set of accounts."""
    set_apart = ~columns["in_row"] & (columns["characters"] < 80) & (columns["prominence"] > 0.5)
    set_apart &= ~columns["full_stop"] & (columns["contents_page"] < 0.5)
    over_amounts = (columns["place_on_page"] < 5) & (np.bincount(page, columns["amounts_beside"] > 0)[page] >= 2)
    statement = _found(wording.STATEMENT.match, titles) & set_apart & over_amounts
    # An annex alone has a title; beside a balance sheet, that is the heading of a part.
    report = _found(wording.REPORT.match, titles) & set_apart & statement.any()
    return {"statement": statement, "part": statement | report}


def _group_kin(columns: Columns, style: Indices, numberings: list[Numbering | None]) -> Indices:
    # A table's captions or a sentence may be in a heading's type without being of its kind.
    in_table = columns["in_row"] | columns["over_table_row"] & (columns["rows_after_table"] < 3)
    marks = (in_table, columns["full_stop"], columns["in_capitals"], columns["italic"] > 0.5, columns["run_in"])
    series = [numbering.series if numbering else "" for numbering in numberings]
    groups: dict[tuple[int, int, str], int] = {}
    keys = zip(style.tolist(), np.packbits(marks, axis=0)[0].tolist(), series, strict=True)
    return np.array([groups.setdefault(key, len(groups)) for key in keys])


def _of_kin(columns: Columns, kin: Indices, page: Indices) -> Columns:
    """How the blocks that are set alike behave across the document."""
    count = np.bincount(kin)

    def mean(values: np.ndarray) -> Floats:
        return np.bincount(kin, values) / count

    pages = np.bincount(np.unique(kin * 2**16 + page) >> 16)
    prominence = mean(columns["prominence"])
    apart = (mean(columns["gap_above"] > 0.3) > 0.6) & (count > 1) & (mean(columns["style_share"]) < 0.3)
    more_prominent = (prominence[apart] > prominence[:, None] + 0.2) @ count[apart]
    return {f"kin_{name}": mean(columns[name])[kin] for name in _OF_KIN} | {
        "kin_count": np.minimum(count, 12)[kin],
        "kin_on_a_page": (count / pages)[kin],
        "kin_outranked": (more_prominent / count)[kin],
        "names_document": (count[kin] == 1) & (columns["blocks_before"] < 8) & (columns["numbers"] == 0),
    }
