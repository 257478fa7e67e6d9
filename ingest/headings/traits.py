"""What can be measured of each block by itself: its style, its place on the page and its characters."""

import numpy as np

from ingest.headings.blocks import Blocks, after, before, starts_with_bullet
from ingest.headings.pieces import LOWER, UPPER, Flags, Floats, Indices

Columns = dict[str, np.ndarray]

_CHANNELS = np.array([16, 8, 0])


def measure_traits(blocks: Blocks) -> Columns:
    """Sizes and distances are relative to the body text."""
    page = blocks.pieces.page[blocks.first]
    new_page = page != before(page, 0)
    traits = _style(blocks) | _place(blocks, page, new_page) | _characters(blocks)
    traits |= _tables(blocks, new_page, traits["x0"])
    traits["in_capitals"] = (traits["capitals"] > 0.8) & (traits["characters"] > 4)
    # One scale for all the ways to stand out, so that what is learnt of one serves for the others.
    emphasis = traits["bold"] + 0.6 * traits["in_capitals"] + 0.5 * traits["coloured"] + 0.4 * traits["italic"]
    traits["prominence"] = 5 * np.log(traits["size"]).clip(-0.3, 0.5) + emphasis + 0.2 * traits["other_font"]
    return traits


def group_by_style(blocks: Blocks, traits: Columns) -> Indices:
    font = blocks.reading.font[blocks.pieces.main[blocks.last]].astype(np.intp)
    # On a scan, sizes are only good to about a fifth, and the weight of capitals is hard to measure.
    size = np.rint(np.log(traits["size"]) / np.where(traits["scanned"], 0.25, 0.04)).astype(np.intp)
    bold = (traits["bold"] > 0.5) | traits["scanned"] & traits["in_capitals"]
    return np.unique(((size * 2 + bold) * 2 + traits["coloured"]) * 2**16 + font, return_inverse=True)[1]


def _style(blocks: Blocks) -> Columns:
    pieces, reading, body = blocks.pieces, blocks.reading, blocks.body
    # An enumerator set apart from its title may differ in style, so the title's piece speaks for both.
    second = np.minimum(blocks.first + 1, blocks.last)
    lead = np.where(pieces.characters[blocks.first] <= 14, second, blocks.first)
    main, size, bold = pieces.main[lead], pieces.size[lead] / body.size, pieces.bold[lead]
    colour = reading.colour[main].astype(np.intp)
    coloured = abs((colour[:, None] >> _CHANNELS & 255) - (body.colour >> _CHANNELS & 255)).sum(axis=1) > 60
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


def _place(blocks: Blocks, page: Indices, new_page: Flags) -> Columns:
    pieces, first, last, body = blocks.pieces, blocks.first, blocks.last, blocks.body
    top, bottom = pieces.bottom[first] - pieces.size[first], pieces.bottom[last]
    x0, x1 = np.minimum.reduceat(pieces.x0, first), np.maximum.reduceat(pieces.x1, first)
    left, right = blocks.column[0][first], blocks.column[1][first]
    page_starts, nth_page = np.flatnonzero(new_page), np.cumsum(new_page) - 1
    text_left = np.minimum.reduceat(x0, page_starts)[nth_page]
    text_right = np.maximum.reduceat(x1, page_starts)[nth_page]
    gap = (top - before(bottom, 0)) / body.size - (body.pitch - 1)
    # Across a page or column break the gaps are unknown, so they are taken to be a heading's usual ones.
    broken = new_page | (gap < -4)
    gap_above = np.where(broken, 1.5, gap.clip(-2, 4))
    gap_below = after(np.where(broken, 0.6, gap_above), 0.6) * ~pieces.run_in[last]
    return {
        "x0": x0 / body.size,
        "across_page": (x0 - text_left) / np.maximum(text_right - text_left, 1),
        "off_page_centre": abs(x0 + x1 - text_left - text_right) / body.size,
        "indent": (x0 - left) / body.size,
        "width": (x1 - x0) / np.maximum(right - left, 1),
        "off_centre": abs(x0 + x1 - left - right) / body.size,
        "height_on_page": top / np.array([each.height for each in blocks.reading.pages])[page - 1],
        "gap_above": gap_above,
        "gap_below": gap_below,
        "gap_difference": gap_above - gap_below,
        "run_in": pieces.run_in[last],
        "place_on_page": np.minimum(np.arange(len(first)) - page_starts[nth_page], 6),
        "blocks_before": np.minimum(np.arange(len(first)), 30),
        "first_page": nth_page == 0,
        "bare_page": np.bincount(pieces.page, pieces.letters)[page] < 300,
    }


def _tables(blocks: Blocks, new_page: Flags, x0: Floats) -> Columns:
    pieces, first, last = blocks.pieces, blocks.first, blocks.last
    row = np.cumsum(~blocks.beside)
    cells = np.bincount(row[first], ~before(pieces.run_in, False)[first], row[-1] + 1)
    # Figures at the same height, wherever the reading order puts them.
    heights = pieces.page * 1e5 + pieces.bottom
    of_figures, own, reach = np.sort(heights[pieces.digits > pieces.letters]), heights[last], blocks.body.size / 2
    figures = np.searchsorted(of_figures, own + reach) - np.searchsorted(of_figures, own - reach)
    # A heading may share its row with the years or dates that head a table's columns, but not with amounts.
    year_or_date = (pieces.digits == 4) & (pieces.characters == 4) | (pieces.digits == 8) & (pieces.characters == 10)
    amount = (pieces.letters == 0) & ((pieces.digits > 0) | (pieces.first_code == ord("-"))) & ~year_or_date
    in_row = (figures > 0) | (cells[row[first]] > 1)
    # A caption inside a table has a row just above it, and one just below that starts about where it does.
    table_rows = np.append(-9, row[first][in_row])
    return {
        "lines": row[last] - row[first] + 1,
        "cells": np.maximum(cells[row[first]], cells[row[last]] + (row[last] > row[first])),
        "figures_beside": figures,
        "amounts_beside": np.bincount(row, amount & blocks.beside)[row[last]],
        "in_row": in_row,
        "rows_after_table": np.minimum(row[first] - table_rows[np.searchsorted(table_rows, row[first]) - 1], 4),
        "over_table_row": after(in_row & ~new_page, False) & (after(x0, 0) < x0 + 3),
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
