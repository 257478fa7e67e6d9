"""Makes tokens of a PDF page's digital text."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
import pypdfium2
from numpy.typing import NDArray

from ingest.readers import pdfium_calls as calls
from ingest.readers.characters import Characters, Frame, read_characters
from ingest.readers.geometry import ASCENT, DESCENT, Boxes, extent, turn_boxes, turn_page, unite
from ingest.readers.quality import garbled_fonts
from ingest.readers.styles import SLANTED, Styles
from ingest.readers.tokenise import word_pieces
from ingest.reading import Page, Reading, Stream

_NEEDS_CLEANING = re.compile("[\x00-\x1f\x7f-\x9f\u0300-\u036f\ue000-\uf8ff\ufb00-\ufb06]")
_CLEAN = (
    dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xE000, 0xF900)], "\ufffd")
    | {ligature: unicodedata.normalize("NFKC", chr(ligature)) for ligature in range(0xFB00, 0xFB07)}
    | {0xF001: "fi", 0xF002: "fl"}
)
_SYMBOL_FONT = re.compile(
    "dings|dingbat|symbol|sorts|awesome|icon|ornament|barcode|math|^(?:cm|ms)(?:sy|ex|am|bm)", re.I
)


@dataclass(frozen=True)
class TextLayer:
    # A draft for each direction of writing, on the page as turned to read it, in the order drawn.
    drafts: list[Reading]
    # Characters left out because they are garbage or cannot be seen.
    untrusted: int = 0
    # Whether any of that garbage looks like a word or an amount, rather than like symbols.
    lost_words: bool = False


def read_text_layer(text_page: pypdfium2.PdfTextPage, frame: Frame, page: Page) -> TextLayer:
    """`page` is the page before its /Rotate."""
    found = read_characters(text_page, frame)
    if not len(found.code):
        return TextLayer([])
    handle = calls.address(text_page.raw)
    ways = [_Runs(handle, found, page, 0)]
    if (style := ways[0].style).direction.any():
        # A word goes the way of its first character.
        direction = style.direction[style.of_run][ways[0].of_character][found.after_space]
        direction = direction[np.cumsum(found.after_space) - 1].astype(int)
        ways = [_Runs(handle, found.where(direction == way), page, way) for way in np.unique(direction).tolist()]
    read = [_make_tokens(runs, frame) for runs in ways]
    drafts, left_out, lost_words = zip(*read, strict=True)
    return TextLayer([draft for draft in drafts if len(draft)], sum(left_out), any(lost_words))


class _Runs:
    """Characters of one direction, cut into stretches that touch. Each is taken to have one style."""

    def __init__(self, handle: int, found: Characters, page: Page, way: int) -> None:
        self.found, self.slanted, self.turn = found, way == SLANTED, way % 4 * 90
        self.page = turn_page(page, self.turn)
        self.character_box = box = turn_boxes(found.box, self.turn) * extent(self.page)
        advance = _without_overhang(box, found.code)
        run_start = found.after_space.copy()
        if not self.slanted:
            slack = 0.1 * (box[1:, 3] - box[1:, 1])
            gap = box[1:, 0] - advance[:-1, 2]
            run_start[1:] |= (gap > slack) | (gap < -4 * slack) | (np.abs(box[1:, 3] - box[:-1, 3]) > slack)
        self.starts, self.of_character = np.flatnonzero(run_start), np.cumsum(run_start) - 1
        self.box = unite(advance, self.starts)
        self.style = Styles(handle, found.index[self.starts].tolist())


def _make_tokens(runs: _Runs, frame: Frame) -> tuple[Reading, int, bool]:
    """The tokens that can be trusted, how many characters the others have, and whether words are among those."""
    found, page, style = runs.found, runs.page, runs.style
    size = style.size[style.of_run]
    if not runs.slanted:
        baseline = turn_boxes(frame.fractions(style.origin[:, [0, 1, 0, 1]]), runs.turn)[:, 1] * page.height
        size = _set_on_baseline(runs.box, baseline[style.of_run], size)

    text = found.code.astype("<u4").tobytes().decode("utf-32-le")
    word_start = _word_starts(found.after_space, runs.starts, runs.box, size)
    edges = [*np.flatnonzero(word_start).tolist(), len(text)]
    words = list(chain.from_iterable(map(word_pieces, [text[start:end] for start, end in pairwise(edges)])))
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    ends = np.cumsum(lengths)
    first = runs.of_character[ends - lengths]
    styled = style.of_run[first]
    token_box = unite(runs.character_box, ends - lengths)
    token_box[:, 1::2] = runs.box[first, 1::2]
    draft = Reading.from_columns(
        page,
        list(map(_cleaned, words)) if _NEEDS_CLEANING.search(text) else words,
        style.names,
        token_box / extent(page),
        space=np.append(word_start, True)[ends],
        font=style.font[styled],
        size=np.round(size[first], 1),
        bold=style.bold[styled],
        italic=style.italic[styled],
        colour=style.colour[styled],
        stream=Stream.STAMP if runs.slanted else Stream.BODY,
    )
    untrusted = style.unseen
    of_character = style.of_run[runs.of_character]
    if garbled := garbled_fonts(found.code, style.font[of_character], word_start, style.unmapped[of_character]):
        untrusted = untrusted | np.isin(style.font, garbled)
    if not untrusted.any():
        return draft, 0, False
    in_text_font = np.isin(style.font, [font for font in garbled if not _SYMBOL_FONT.search(style.names[font])])
    lost = (in_text_font & ~style.unseen)[of_character]
    # A bullet stands alone, and a leader or an ornament repeats one mark.
    lost_words = bool((lost[1:] & lost[:-1] & ~word_start[1:] & (found.code[1:] != found.code[:-1])).any())
    left_out = untrusted[styled]
    draft = replace(draft, space=draft.space | np.append(left_out[1:], True))
    return draft.take(np.flatnonzero(~left_out)), int(lengths[left_out].sum()), lost_words


def _without_overhang(box: Boxes, code: NDArray[np.uint32]) -> Boxes:
    """An italic f reaches as far over the next space as it does under the letter before it."""
    at = np.flatnonzero(code[1:] == ord("f")) + 1
    overhang = box[at - 1, 2] - box[at, 0]
    trimmed = box.copy()
    trimmed[at, 2] -= np.where((overhang > 0) & (overhang < 0.35 * (box[at, 2] - box[at, 0])), overhang, 0)
    return trimmed


def _set_on_baseline(runs: Boxes, baseline: NDArray[np.floating], size: NDArray[np.floating]) -> NDArray[np.floating]:
    """Give runs the height of their type, and return its size. A bitmap font's nominal size can be anything."""
    height = runs[:, 3] - runs[:, 1]
    size = np.where((height > 0.1 * size) & (height < 4 * size), size, height / (ASCENT + DESCENT))
    on_baseline = (baseline > runs[:, 1] + 0.4 * height) & (baseline < runs[:, 3] + size)
    runs[:, 1] = np.where(on_baseline, baseline - ASCENT * size, runs[:, 1])
    runs[:, 3] = np.where(on_baseline, baseline + DESCENT * size, runs[:, 3])
    return size


def _word_starts(
    after_space: NDArray[np.bool_], starts: NDArray[np.intp], runs: Boxes, size: NDArray[np.floating]
) -> NDArray[np.bool_]:
    """Words start after spaces, and where pdfplumber finds that runs with no space between them are apart."""
    follows = ~after_space[starts]
    doubtful = np.flatnonzero(follows | np.append(follows[1:], False))
    if not len(doubtful):
        return after_space
    # Where nearly every character is a run of its own, the type is letter-spaced and a gap has to be wider.
    stretch = np.cumsum(after_space) - 1
    spaced_out = np.bincount(stretch[starts]) > np.maximum(0.6 * np.bincount(stretch), 2)
    reach = np.where(spaced_out[stretch[starts]], 2.2 * size, size)
    pieces = []
    for start, follower, x0, x1, baseline, em in zip(
        *(
            column[doubtful].tolist()
            for column in (starts, follows, runs[:, 0], runs[:, 2], runs[:, 3] - DESCENT * size, reach)
        ),
        strict=True,
    ):
        if not follower:
            pieces.append({"text": " "})
        pieces.append({"text": "x", "x0": x0, "x1": x1, "top": baseline, "size": em, "start": start})
    # Importing pdfplumber takes as long as reading twenty pages, and some files never get here.
    from pdfplumber.utils.text import WordExtractor

    words = WordExtractor(x_tolerance_ratio=0.12, y_tolerance_ratio=0.25).iter_chars_to_words(pieces, "ltr")
    word_start = after_space.copy()
    word_start[[word[0]["start"] for word in words]] = True
    return word_start


def _cleaned(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    if len(word) == 1 and "\uf020" <= word <= "\uf0ff":
        return "•"  # from a symbol font
    return unicodedata.normalize("NFC", word.translate(_CLEAN))
