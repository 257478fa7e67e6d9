"""Makes tokens of a PDF page's digital text."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pdfplumber.utils.text import LIGATURES, WordExtractor

from ingest.readers import pdfium_calls as calls
from ingest.readers.characters import Characters, Frame, read_characters
from ingest.readers.geometry import ASCENT, DESCENT, Boxes, extent, turn_boxes, turn_page, unite
from ingest.readers.quality import garbled_fonts
from ingest.readers.tokenise import word_pieces
from ingest.reading import Page, Reading, Stream

_SLANTED = 4  # beside the four quarter turns
_WORDS = WordExtractor(x_tolerance_ratio=0.12, y_tolerance_ratio=0.25)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|[-,_]bd|^(?:cm|sf|ec)\w*bx|^cmb\d", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|-\w*it$|^(?:cm|sf|ec)\w*(?:ti|sl)\d", re.IGNORECASE)
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18
_NEEDS_CLEANING = re.compile("[\x00-\x1f\x7f-\x9f\u0300-\u036f\ue000-\uf8ff\ufb00-\ufb06]")
_CLEAN = (
    dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xE000, 0xF900)], "\ufffd")
    | {ord(ligature): letters for ligature, letters in LIGATURES.items()}
    | {0xF001: "fi", 0xF002: "fl"}
)


@dataclass(frozen=True)
class TextLayer:
    # A draft for each direction of writing, on the page as turned to read it, in the order drawn.
    drafts: list[Reading]
    # Characters left out because they are garbage or cannot be seen.
    untrusted: int = 0


def read_text_layer(text_page: pypdfium2.PdfTextPage, frame: Frame, page: Page) -> TextLayer:
    """`page` is the page before its /Rotate."""
    found = read_characters(text_page, frame)
    if not len(found.code):
        return TextLayer([])
    handle = calls.address(text_page.raw)
    starts = found.index[found.after_space].tolist()
    # A negative font size turns text upside down.
    matrix = calls.matrices(handle, starts) * np.copysign(1, calls.each(calls.font_size, handle, starts))[:, None]
    quarters = np.arctan2(matrix[:, 1], matrix[:, 0]) * (2 / np.pi)
    direction = np.where(np.abs(quarters - np.rint(quarters)) < 0.12, np.rint(quarters) % 4, _SLANTED)
    drafts, untrusted = [], 0
    for way in sorted(set(direction.tolist())):
        chosen = found.where((direction == way)[np.cumsum(found.after_space) - 1])
        draft, left_out = _read_one_way(handle, chosen, frame, page, int(way))
        untrusted += left_out
        if len(draft):
            drafts.append(draft)
    return TextLayer(drafts, untrusted)


def _read_one_way(handle: int, found: Characters, frame: Frame, page: Page, way: int) -> tuple[Reading, int]:
    turn = way % 4 * 90
    page = turn_page(page, turn)
    box = turn_boxes(found.box, turn) * extent(page)
    # A run is a stretch of characters that touch. It is taken to have one style.
    run_start = found.after_space.copy()
    advance = _without_overhang(box, found.code)
    if way != _SLANTED:
        slack = 0.1 * (box[1:, 3] - box[1:, 1])
        gap = box[1:, 0] - advance[:-1, 2]
        run_start[1:] |= (gap > slack) | (gap < -4 * slack) | (np.abs(box[1:, 3] - box[:-1, 3]) > slack)
    starts, run = np.flatnonzero(run_start), np.cumsum(run_start) - 1
    style = _Styles(handle, found.index[starts].tolist())
    runs, size = unite(advance, starts), style.size[style.of_run]
    if way != _SLANTED:
        baseline = turn_boxes(frame.fractions(style.origin[:, [0, 1, 0, 1]]), turn)[:, 1] * page.height
        size = _set_on_baseline(runs, baseline[style.of_run], size)

    text = found.code.astype("<u4").tobytes().decode("utf-32-le")
    word_start = _word_starts(found.after_space, starts, runs, size)
    edges = [*np.flatnonzero(word_start).tolist(), len(text)]
    words = list(chain.from_iterable(map(word_pieces, [text[start:end] for start, end in pairwise(edges)])))
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    ends = np.cumsum(lengths)
    first = run[ends - lengths]
    styled = style.of_run[first]
    token_box = unite(box, ends - lengths)
    token_box[:, 1::2] = runs[first, 1::2]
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
        stream=Stream.STAMP if way == _SLANTED else Stream.BODY,
    )
    untrusted = style.unseen
    of_character = style.of_run[run]
    if garbled := garbled_fonts(found.code, style.font[of_character], word_start, style.unmapped[of_character]):
        untrusted = untrusted | np.isin(style.font, garbled)
    if not untrusted.any():
        return draft, 0
    left_out = untrusted[styled]
    draft = replace(draft, space=draft.space | np.append(left_out[1:], True))
    return draft.take(np.flatnonzero(~left_out)), int(lengths[left_out].sum())


class _Styles:
    """How the characters at some of PDFium's indices are drawn."""

    def __init__(self, handle: int, indices: list[int]) -> None:
        # One text object has one style and one baseline, so PDFium is asked about one character of each.
        owners = np.array(calls.each(calls.text_object, handle, indices))
        is_new = np.append(True, owners[1:] != owners[:-1])
        objects, indices = owners[is_new].tolist(), np.array(indices)[is_new].tolist()
        self.of_run = np.cumsum(is_new) - 1
        self.origin = calls.origins(handle, indices)
        handles = list(map(calls.object_font, objects))
        numbers = {font: number for number, font in enumerate(dict.fromkeys(handles))}
        names, bold, italic = zip(*(_face(*calls.describe_font(font)) for font in numbers), strict=True)
        mode = np.array(list(map(calls.render_mode, objects)))
        red, green, blue, opacity = calls.fill_colours(handle, indices).T
        a, b, c, d = calls.matrices(handle, indices).T[:4]
        self.names = list(names)
        self.font = np.array(list(map(numbers.__getitem__, handles)))
        self.bold = np.array(bold)[self.font] | (mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)
        self.italic = np.array(italic)[self.font] | (np.abs(a * c + b * d) > 0.1 * np.abs(a * d - b * c))
        self.size = np.abs(calls.each(calls.font_size, handle, indices)) * np.hypot(c, d)
        self.colour = red << 16 | green << 8 | blue
        self.unmapped = np.array(calls.each(calls.lacks_code_point, handle, indices)) == 1
        transparent = (opacity == 0) & (mode == pdfium.FPDF_TEXTRENDERMODE_FILL)
        self.unseen = (mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) | transparent


@lru_cache(maxsize=1000)
def _face(name: str, weight: int, flags: int) -> tuple[str, bool, bool]:
    """The font's name without its subset's tag, and whether it is bold and italic."""
    name = re.sub(r"^[A-Z]{6}\+", "", name)
    # PDFium derives the weight from a stem width that producers get wrong, so it counts only for a made-up name.
    says_nothing = not re.search(r"[a-z]{4}|^[A-Z]{4}", name.removeprefix("CIDFont").removeprefix("font"))
    bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG or (says_nothing and weight >= 600))
    return name, bold, bool(_ITALIC.search(name) or flags & _ITALIC_FLAG)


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
    word_start = after_space.copy()
    word_start[[word[0]["start"] for word in _WORDS.iter_chars_to_words(pieces, "ltr")]] = True
    return word_start


def _cleaned(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    if len(word) == 1 and "\uf020" <= word <= "\uf0ff":
        return "•"  # from a symbol font
    return unicodedata.normalize("NFC", word.translate(_CLEAN))
