"""The evidence on each candidate block, as named columns. Lengths are relative to the body text.

The model asks for its columns by name, so a further signal is one more entry here and a retraining.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ingest.headings import wording
from ingest.headings.blocks import Blocks, after, before, starts_with_bullet
from ingest.headings.enumerators import Numbering, resolve_numberings
from ingest.headings.pieces import LOWER, UPPER, Flags, Floats, Indices
from ingest.masking import bare_words

Columns = dict[str, np.ndarray]

_NEIGHBOUR_COLUMNS = ("characters", "plain", "cells", "bullet", "lower_start", "digits", "full_stop")
_LOOK_COLUMNS = (
    *("gap_above", "gap_below", "characters", "cells", "full_stop", "colon", "lower_start", "in_sequence", "listed"),
    *("next_plain", "next_characters", "next_same_look", "repeats", "caption", "indent", "prominence_over_next"),
)


@dataclass(frozen=True)
class Evidence:
    columns: Columns
    titles: list[str]  # the texts without their enumerators
    look: Indices  # the same for candidates that are set and numbered alike
    series: Indices  # the same for candidates in one style whose numbers run on
    ruled_out: Flags  # captions, table rows, contents entries, letterheads and "(continued)" repeats


def gather_evidence(blocks: Blocks) -> Evidence:
    every = _style(blocks) | _layout(blocks) | _characters(blocks)
    every["prominence"] = _prominence(every)
    style = _style_groups(blocks, every)
    letters = np.add.reduceat(blocks.pieces.letters, blocks.first)
    every["style_share"] = (np.bincount(style, letters) / max(letters.sum(), 1))[style]
    at = blocks.candidates
    columns = {name: column[at] for name, column in every.items()}
    previous, following = np.maximum(at - 1, 0), np.minimum(at + 1, len(style) - 1)
    for side, neighbour in (("previous", previous), ("next", following)):
        columns |= {f"{side}_{name}": every[name][neighbour] for name in _NEIGHBOUR_COLUMNS}
        columns[f"{side}_same_look"] = style[neighbour] == style[at]
        columns[f"size_over_{side}"] = every["size"][at] / every["size"][neighbour]
        columns[f"prominence_over_{side}"] = every["prominence"][at] - every["prominence"][neighbour]
        columns[f"{side}_indent"] = every["x0"][neighbour] - every["x0"][at]
    columns["previous_colon"] = every["colon"][previous]
    # Prose follows a heading soon, even where a subheading or a date comes first.
    prose = np.append(np.flatnonzero((every["characters"] > 70) & (every["cells"] == 1)), len(style) + 9)
    columns["blocks_to_prose"] = np.minimum(prose[np.searchsorted(prose, at, "right")] - at, 9)
    columns["figures_around"] = np.minimum(*(every["in_figures"][side] for side in (previous, following)))
    del columns["x0"]
    titles = [text[e.length if e else 0 :] or text for text, e in zip(blocks.texts, blocks.enumerators, strict=True)]
    numberings = resolve_numberings(blocks.enumerators)
    columns |= _numbering(blocks, numberings, style[at], np.cumsum(letters)[at] - letters[at], letters[at])
    columns |= _phrases(blocks, titles, columns)
    looks: dict[tuple[int, int, str], int] = {}
    series = [numbering.series if numbering else "" for numbering in numberings]
    # A table's captions or a sentence may be in a heading's type without being of its family.
    in_table = columns["in_figures"] | columns["over_table_row"] & (columns["rows_after_table"] < 3)
    traits = (in_table, columns["full_stop"], columns["capitals"] > 0.8, columns["italic"] > 0.5, columns["run_in"])
    kind = np.packbits(traits, axis=0)[0]
    keys = zip(style[at].tolist(), kind.tolist(), series, strict=True)
    look = np.array([looks.setdefault(key, len(looks)) for key in keys])
    columns |= _look(columns, look, blocks.pieces.page[blocks.first[at]])
    ruled_out = columns["caption"] | columns.pop("continued") | columns["contents_entry"]
    ruled_out |= columns["key_length"] == 0  # a date
    ruled_out |= (columns["amounts_beside"] > 1) | columns["company"] & (columns["place_on_page"] < 2) & ~columns[
        "parts"
    ].astype(bool)
    return Evidence(columns, titles, look, columns.pop("series"), ruled_out)


def _style(blocks: Blocks) -> Columns:
    pieces, reading, body = blocks.pieces, blocks.reading, blocks.body
    # An enumerator set apart from its title may differ in style, so the title's piece speaks for both.
    second = np.minimum(blocks.first + 1, blocks.last)
    lead = np.where(pieces.characters[blocks.first] <= 14, second, blocks.first)
    main, size, bold = pieces.main[lead], pieces.size[lead] / body.size, pieces.bold[lead]
    colour = reading.colour[main].astype(np.intp)
    coloured = sum(abs((colour >> shift & 255) - (body.colour >> shift & 255)) for shift in (0, 8, 16)) > 60
    other_font = reading.font[main] != body.font
    on_page = np.bincount(pieces.page, pieces.letters * pieces.size) / (np.bincount(pieces.page, pieces.letters) + 1e-9)
    return {
        "size": size,
        "size_on_page": pieces.size[lead] / np.maximum(on_page[pieces.page[lead]], 1),
        "bold": bold,
        "italic": pieces.italic[lead],
        "coloured": coloured,
        "other_font": other_font,
        "one_font": reading.font[pieces.end[blocks.last] - 1] == reading.font[pieces.start[blocks.first]],
        "plain": (abs(size - 1) < 0.08) & (bold < 0.5) & ~other_font & ~coloured,
        "scanned": blocks.scanned[lead],
    }


def _prominence(every: Columns) -> Floats:
    """One scale for all the ways to stand out, so that what is learnt of one serves for the others."""
    capitals = (every["capitals"] > 0.8) & (every["characters"] > 4)
    emphasis = every["bold"] + 0.6 * capitals + 0.5 * every["coloured"] + 0.4 * every["italic"]
    return 5 * np.log(every["size"]).clip(-0.3, 0.5) + emphasis + 0.2 * every["other_font"]


def _style_groups(blocks: Blocks, every: Columns) -> Indices:
    font = blocks.reading.font[blocks.pieces.main[blocks.last]].astype(np.intp)
    # Sizes measured on a scan are only good to about a fifth.
    size = np.rint(np.log(every["size"]) / np.where(every["scanned"], 0.25, 0.04)).astype(np.intp)
    key = ((size * 2 + (every["bold"] > 0.5)) * 2 + every["coloured"]) * 2**16 + font
    return np.unique(key, return_inverse=True)[1]


def _layout(blocks: Blocks) -> Columns:
    pieces, first, last, body = blocks.pieces, blocks.first, blocks.last, blocks.body
    page, top, bottom = pieces.page[first], pieces.bottom[first] - pieces.size[first], pieces.bottom[last]
    x0, x1 = np.minimum.reduceat(pieces.x0, first), np.maximum.reduceat(pieces.x1, first)
    left, right = blocks.column[0][first], blocks.column[1][first]
    height = np.array([each.height for each in blocks.reading.pages])[page - 1]
    new_page = page != before(page, 0)
    gap = (top - before(bottom, 0)) / body.size - (body.pitch - 1)
    # Across a page or column break the gaps are unknown, so they are taken to be a heading's usual ones.
    broken = new_page | (gap < -4)
    gap, gap_below = np.where(broken, 1.5, gap.clip(-2, 4)), after(np.where(broken, 0.6, gap.clip(-2, 4)), 0.6)
    gap_below[pieces.run_in[last]] = 0
    row = np.cumsum(~blocks.beside)
    cells = np.bincount(row[first], ~before(pieces.run_in, False)[first], row[-1] + 1)
    # Figures at the same height, wherever the reading order puts them.
    heights = np.sort((pieces.page * 1e5 + pieces.bottom)[pieces.digits > pieces.letters])
    # A heading may share its row with the years or dates that head a table's columns, but not with amounts.
    year_or_date = (pieces.digits == 4) & (pieces.characters == 4) | (pieces.digits == 8) & (pieces.characters == 10)
    amount = (pieces.letters == 0) & ((pieces.digits > 0) | (pieces.first_code == ord("-"))) & ~year_or_date
    own = page * 1e5 + bottom
    figures = np.searchsorted(heights, own + body.size / 2) - np.searchsorted(heights, own - body.size / 2)
    in_figures = (figures > 0) | (cells[row[first]] > 1)
    # A caption inside a table has figures just above it, and a row just below that starts where it does.
    table_rows = np.append(-9, row[first][in_figures])
    above = np.searchsorted(table_rows, row[first]) - 1
    page_starts = np.flatnonzero(new_page)
    text_left, text_right = np.minimum.reduceat(x0, page_starts), np.maximum.reduceat(x1, page_starts)
    text_left, text_right = (edge[np.cumsum(new_page) - 1] for edge in (text_left, text_right))
    return {
        "x0": x0 / body.size,
        "across_page": (x0 - text_left) / np.maximum(text_right - text_left, 1),
        "off_page_centre": abs(x0 + x1 - text_left - text_right) / body.size,
        "rows_after_table": np.minimum(row[first] - table_rows[above], 4),
        "over_table_row": after(in_figures, False) & (after(x0, 0) < x0 + 3 * body.size) & ~after(new_page, True),
        "indent": (x0 - left) / body.size,
        "width": (x1 - x0) / np.maximum(right - left, 1),
        "off_centre": abs(x0 + x1 - left - right) / body.size,
        "height_on_page": top / height,
        "gap_above": gap,
        "gap_below": gap_below,
        "gap_difference": gap - gap_below,
        "place_on_page": np.minimum(np.arange(len(first)) - np.searchsorted(page, page), 6),
        "last_on_page": after(new_page, True),
        "lines": row[last] - row[first] + 1,
        "cells": np.maximum(cells[row[first]], cells[row[last]] + (row[last] > row[first])),
        "figures_beside": figures,
        "amounts_beside": np.bincount(row, amount & blocks.beside)[row[last]],
        "in_figures": in_figures,
        "run_in": pieces.run_in[last],
        "blocks_before": np.minimum(np.arange(len(first)), 30),
        "blocks_after": np.minimum(np.arange(len(first))[::-1], 4),
        "first_page": page == page[0],
        "bare_page": np.bincount(pieces.page, pieces.letters)[page] < 300,
    }


def _characters(blocks: Blocks) -> Columns:
    pieces = blocks.pieces
    counts = (pieces.characters, pieces.letters, pieces.capitals, pieces.digits, pieces.words, pieces.capitalised_words)
    characters, letters, capitals, digits, words, capitalised = np.add.reduceat(np.array(counts), blocks.first, axis=1)
    ending = pieces.last_code[blocks.last]
    return {
        "characters": characters,
        "words": words,
        "capitals": capitals / np.maximum(letters, 1),
        "capitalised_words": capitalised / np.maximum(words, 1),
        "digits": digits / characters,
        "marks": (characters - letters - digits) / characters,
        "lower_start": pieces.first_class[blocks.first] == LOWER,
        "upper_start": pieces.first_class[blocks.first] == UPPER,
        "bullet": starts_with_bullet(pieces)[blocks.first],
        "full_stop": (ending == ord(".")) & ~pieces.run_in[blocks.last],
        "colon": ending == ord(":"),
        "comma": (ending == ord(",")) | (ending == ord(";")),
        "digit_end": (ending >= ord("0")) & (ending <= ord("9")),
    }


def _numbering(
    blocks: Blocks, numberings: list[Numbering | None], style: Indices, offset: Indices, letters: Indices
) -> Columns:
    """Headings count up with text between them; list items count up without."""
    names = ("parts", "keyword", "closed", "lettered", "follows", "followed", "has_child", "to_sibling")
    table = np.zeros((len(numberings), len(names)))
    parts, keyword, closed, lettered, follows, followed, has_child, to_sibling = table.T
    to_sibling[:] = np.nan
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
            to_sibling[sibling] = np.fmax(to_sibling[sibling], to_sibling[place])
        if numbers[:-1] in parents:
            follows[place] = has_child[parents[numbers[:-1]]] = True
        latest[*key, numbers] = parents[numbers] = place
    np.nan_to_num(to_sibling, copy=False, nan=-1)
    return dict(zip(names, table.T, strict=True)) | {"in_sequence": follows + followed, "series": series}


def _phrases(blocks: Blocks, titles: list[str], columns: Columns) -> Columns:
    def found(search: object, texts: list[str]) -> Flags:
        return np.fromiter(map(bool, map(search, texts)), bool, len(texts))  # type: ignore[call-overload]

    keys = ["".join(bare_words(title.split()[:8])).replace("0", "") for title in titles]
    page = blocks.pieces.page[blocks.first[blocks.candidates]]
    dots = found(wording.LEADER_DOTS.search, blocks.texts)
    # On a contents page, most entries end in a page number and stand again further on.
    last_page = dict(zip(keys, page.tolist(), strict=True))
    ends_in_number = columns["digit_end"] | (columns["figures_beside"] == 1)
    points_on = ends_in_number & (np.array([last_page[key] for key in keys]) > page) | dots
    share = np.bincount(page, points_on)[page] / np.bincount(page)[page]
    entry = ends_in_number & (dots | (share > 0.5) & (np.bincount(page, points_on)[page] >= 4))
    listed = {key for key, is_entry in zip(keys, entry.tolist(), strict=True) if is_entry}
    # Running text that ingest did not recognise stands at one height on several pages.
    placed = list(zip(keys, np.rint(columns["height_on_page"] * 50).tolist(), strict=True))
    counts = Counter(placed)
    set_apart = ~columns["in_figures"] & (columns["characters"] < 80) & (columns["prominence"] > 0.5)
    set_apart &= ~columns["full_stop"] & (share < 0.5)
    statement = found(wording.STATEMENT.match, titles) & set_apart & (columns["place_on_page"] < 5)
    statement &= np.bincount(page, columns["amounts_beside"] > 0)[page] >= 2
    return {
        "caption": found(wording.CAPTION.match, blocks.texts),
        "continued": found(wording.CONTINUED.search, blocks.texts),
        "statement": statement,
        # An annex alone has a title; beside a balance sheet, that is the heading of a part.
        "part": statement | found(wording.REPORT.match, titles) & set_apart & statement.any(),
        "company": found(wording.LEGAL_FORM.search, [text[-12:] for text in blocks.texts]),
        "key_length": np.minimum(list(map(len, keys)), 12),
        "sentence_break": found(wording.SENTENCE_BREAK.search, titles),
        "upper_title": np.array([title[0].isupper() for title in titles]),
        "contents_entry": entry,
        "contents_page": share,
        "listed": np.array([key in listed for key in keys]) & ~entry,
        "repeats": np.array([counts[key] for key in placed]).clip(max=4) - 1,
    }


def _look(columns: Columns, look: Indices, page: Indices) -> Columns:
    """How the blocks that are set alike behave across the document: headings come in families."""
    count = np.bincount(look)

    def mean(values: np.ndarray) -> Floats:
        return np.bincount(look, values) / count

    pages = np.bincount(np.unique(look * 2**16 + page) >> 16)
    size = mean(columns["prominence"])
    apart = (mean(columns["gap_above"] > 0.3) > 0.6) & (count > 1) & (mean(columns["style_share"]) < 0.3)
    larger = (size[apart] > size[:, None] + 0.2) @ count[apart]
    return {f"look_{name}": mean(columns[name])[look] for name in _LOOK_COLUMNS} | {
        "look_count": np.minimum(count, 12)[look],
        "look_on_a_page": (count / pages)[look],
        "larger_looks": (larger / count)[look],
        "names_document": (count[look] == 1) & (columns["blocks_before"] < 8) & (columns["parts"] == 0),
    }
