"""Turns typeset sheets straight into the filing that ingest would read from their PDF."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ingest.demo.typesetting import ASCENT, DESCENT, ENCODING, Sheets, character_widths
from ingest.headings.enumerators import parse_enumerator, resolve_numberings
from ingest.readers.tokenise import word_pieces
from ingest.reading import Filing, Heading, Page, PageKind, Reading, Stream

_SPACE = ord(" ")
_SLIP_SHARE = 0.01
_SLIPS = np.frombuffer(bytes.maketrans("eliéèoSn".encode(ENCODING), "cIleéa5h".encode(ENCODING)), np.uint8)


def read_sheets(sheets: Sheets, language: str, scan_seed: int | None = None) -> Filing:
    """With a seed, the annex is read as OCR would read it: with slips, uneven sizes and no fonts."""
    # Column by column: a register holds tens of millions of tokens, too many to make one at a time.
    runs = sheets.runs
    order = sorted(range(len(runs)), key=lambda i: (runs[i].stream != Stream.BODY, runs[i].page, runs[i].stream))
    *places, styles, strings = zip(*map(runs.__getitem__, order), strict=True)
    page, stream, line, x, baseline, stretch = (np.array(column) for column in places)
    kinds = {style: place for place, style in enumerate(dict.fromkeys(styles))}
    kind = np.array(list(map(kinds.__getitem__, styles)))
    _, size, bold, italic, colour = (np.array(column)[kind] for column in zip(*kinds, strict=True))
    fonts = sorted({style.font for style in kinds})
    font = np.array([fonts.index(style.font) for style in kinds])[kind]

    run_lengths = np.fromiter(map(len, strings), int) + 1
    run_of = np.repeat(np.arange(len(runs)), run_lengths)
    codes = np.frombuffer((" ".join(strings) + " ").encode(ENCODING), np.uint8)
    widths = np.array([character_widths(name) for name in fonts])[font[run_of], codes] * size[run_of]
    edges = np.cumsum(np.r_[0, widths + (codes == _SPACE) * stretch[run_of]])
    origin = x - edges[np.cumsum(run_lengths) - run_lengths]

    scanned = np.array([False, *(scan_seed is not None and kind == PageKind.ANNEX for kind in sheets.kinds)])
    confidence = np.full(len(runs), 100)
    if scan_seed is not None:
        random, in_scan = np.random.default_rng(scan_seed), scanned[page]
        codes = np.where(in_scan[run_of] & (random.random(len(codes)) < _SLIP_SHARE), _SLIPS[codes], codes)
        size = np.where(in_scan, size * random.normal(1, 0.03, len(runs)), size)
        confidence = np.where(in_scan, random.integers(84, 97, len(runs)), 100)
        font, italic, colour = np.where(in_scan, len(fonts), font), italic & ~in_scan, colour * ~in_scan
        fonts.append("")

    words, first, last = _tokenise(codes)
    run = run_of[first]
    width, height = np.array(sheets.sizes)[page[run] - 1].T
    top, bottom = (baseline - ASCENT * size)[run], (baseline + DESCENT * size)[run]
    x0, x1 = origin[run] + edges[first], origin[run] + edges[last + 1]
    pages = (
        Page(number, *page_size, "ocr" if scanned[number] else "text", language)
        for number, page_size in enumerate(sheets.sizes, 1)
    )
    reading = Reading(
        tuple(pages),
        words,
        fonts,
        box=np.stack([x0 / width, top / height, x1 / width, bottom / height], axis=1).astype(np.float32),
        page=page[run].astype(np.uint16),
        line=np.cumsum(np.diff(line, prepend=line[0]) != 0, dtype=np.int32)[run],
        space=codes[last + 1] == _SPACE,
        font=font[run].astype(np.uint16),
        size=size[run].astype(np.float32),
        bold=bold[run],
        italic=italic[run],
        colour=colour[run].astype(np.uint32),
        confidence=confidence[run].astype(np.uint8),
        stream=stream[run].astype(np.uint8),
    )
    run_starts = np.searchsorted(run, np.argsort(order)).tolist()
    run_ends = np.searchsorted(run, np.argsort(order), side="right").tolist()
    numberings = resolve_numberings(
        [parse_enumerator(runs[h.first_run].string) if h.title_run > h.first_run else None for h in sheets.headings]
    )
    headings = [
        Heading(run_starts[first], run_starts[title], run_ends[end - 1], depth, numbering.pattern if numbering else "")
        for (first, title, end, depth), numbering in zip(sheets.headings, numberings, strict=True)
    ]
    return Filing(reading, sheets.kinds, headings)


def _tokenise(codes: NDArray[np.uint8]) -> tuple[list[str], NDArray[np.intp], NDArray[np.intp]]:
    """The tokens of a text, with the places of their first and last characters."""
    words = list(chain.from_iterable(map(word_pieces, codes.tobytes().decode(ENCODING).split())))
    lengths = np.fromiter(map(len, words), int, len(words))
    printed, ends = np.flatnonzero(codes != _SPACE), np.cumsum(lengths)
    return words, printed[ends - lengths], printed[ends - 1]
