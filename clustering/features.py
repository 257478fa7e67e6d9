"""Turns a filing into the features that clustering compares. Nothing comes from its name or its metadata."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.masking import NUMBER, bare_words, wording_key
from ingest.reading import Filing, PageKind, Stream

# A feature's id holds its kind in the top bits, and a hash of its value below.
FeatureIds = NDArray[np.uint32]
KIND_SHIFT = 28


class Kind(IntEnum):
    # The wording, which makes a template.
    LANGUAGE = 0
    ORIENTATION = 1
    ENUMERATOR = 2
    HEADING = 3
    HEADING_ORDER = 4
    SHORT_LINE = 5
    SENTENCE = 6
    # The look: an author's, though it also speaks for a template. Scanning blurs it.
    POSITION = 7
    FONT = 8
    # An author's habits.
    LINE = 9
    RUNNING_TEXT = 10
    COVER = 11
    # Never compared. A scan has one of these for each percent of its words that OCR doubted.
    DOUBT = 12


KIND_NAMES = {
    Kind.LANGUAGE: "Language",
    Kind.ORIENTATION: "Orientation",
    Kind.ENUMERATOR: "Numbering",
    Kind.HEADING: "Heading",
    Kind.HEADING_ORDER: "Order",
    Kind.SHORT_LINE: "Short line",
    Kind.SENTENCE: "Sentence",
    Kind.POSITION: "Position",
    Kind.FONT: "Font",
    Kind.LINE: "Line break",
    Kind.RUNNING_TEXT: "Header, footer",
    Kind.COVER: "Cover",
}
WEIGHTS = np.ones(len(Kind))
WEIGHTS[[Kind.ENUMERATOR, Kind.HEADING, Kind.SHORT_LINE, Kind.SENTENCE]] = 4, 2, 2, 0.5
WEIGHTS[[Kind.RUNNING_TEXT, Kind.COVER, Kind.DOUBT]] = 2, 2, 0
_LOOK_START, _LOOK_END, _DOUBT_START = (kind << KIND_SHIFT for kind in (Kind.POSITION, Kind.LINE, Kind.DOUBT))

# Raise this with any change to what is extracted: stored features of another format are then made again.
FORMAT = 2
_HEAD = struct.Struct("<H?III")
_OUTLINE_HEADINGS = 10
_OUTLINE_LENGTH = 300
_SHORT_LINE_TOKENS = 8
_OPENING_WORDS = 5
_LEAST_LETTERS = 4
COVER_TOKENS = 60
_DOUBTFUL_BELOW = 60
_MOST_DOUBTS = 10
# 5 pixels at 300 dpi, in points.
_TOLERANCE = 1.2
# OCR confuses these letters, so they are not told apart.
_LOOK_ALIKES = bytes.maketrans(b"ljc", b"iie")


def is_look(ids: FeatureIds) -> NDArray[np.bool_]:
    return (ids >= _LOOK_START) & (ids < _LOOK_END) | is_doubt(ids)


def is_doubt(ids: FeatureIds) -> NDArray[np.bool_]:
    return ids >= _DOUBT_START


def is_font(ids: FeatureIds) -> NDArray[np.bool_]:
    return ids >> KIND_SHIFT == Kind.FONT


def is_outline(ids: FeatureIds) -> NDArray[np.bool_]:
    """The paper's own features of a template."""
    return ids >> KIND_SHIFT <= Kind.HEADING


class Features(NamedTuple):
    template: FeatureIds  # the wording and the look
    author: FeatureIds  # the look and the habits
    wording_count: int
    scanned: bool
    outline: str  # the first headings, for people to tell it by

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> "Features":
        _, scanned, look_start, look_end, count = _HEAD.unpack_from(packed)
        ids = np.frombuffer(packed, "<u4", count, _HEAD.size)
        outline = str(packed[_HEAD.size + ids.nbytes :], "utf-8")
        template, author = ids[:look_end], ids[look_start:]
        if scanned:
            template, author = np.concatenate([template, ids[is_doubt(ids)]]), author[~is_doubt(author)]
        return cls(template, author, look_start, scanned, outline)


def is_current(packed: bytes | memoryview) -> bool:
    return int.from_bytes(packed[:2], "little") == FORMAT


def pack_features(filing: Filing) -> bytes:
    ids = np.array(sorted({feature_id(kind, value) for kind, value, _, _ in _findings(filing)}), "<u4")
    titles = (filing.reading.text(heading.title_start, heading.end) for heading in filing.headings[:_OUTLINE_HEADINGS])
    head = _HEAD.pack(FORMAT, _is_scanned(filing), *np.searchsorted(ids, [_LOOK_START, _LOOK_END]), len(ids))
    return head + ids.tobytes() + " · ".join(titles)[:_OUTLINE_LENGTH].encode()


def _is_scanned(filing: Filing) -> bool:
    pages = [page for page, kind in zip(filing.reading.pages, filing.page_kinds, strict=True) if kind == PageKind.ANNEX]
    return 2 * sum(page.source == "ocr" for page in pages) > len(pages)


def feature_id(kind: int, value: str) -> int:
    return kind << KIND_SHIFT | zlib.crc32(value.encode().translate(_LOOK_ALIKES)) >> (32 - KIND_SHIFT)


def describe_features(filing: Filing) -> dict[int, str]:
    """Each feature in words, by its id."""
    described: dict[int, str] = {}
    before = {after.title_start: heading for heading, after in pairwise(filing.headings)}
    for kind, value, start, end in _findings(filing):
        text = filing.reading.text(start, end) if end else value
        if kind == Kind.HEADING_ORDER:
            text = f"{filing.reading.text(before[start].title_start, before[start].end)} → {text}"
        described.setdefault(feature_id(kind, value), text + " …" * (kind == Kind.SENTENCE))
    return described


def heading_ids(filing: Filing) -> list[int]:
    words = filing.reading.words
    return [feature_id(Kind.HEADING, wording_key(bare_words(words[h.title_start : h.end]))) for h in filing.headings]


# The kind, the value that is hashed, and the tokens that show it (0 to 0 where the value speaks for itself).
Finding = tuple[Kind, str, int, int]
Lines = list[tuple[int, int]]


def _findings(filing: Filing) -> Iterator[Finding]:
    reading = filing.reading
    counts = (filing.in_annex & (reading.stream != Stream.STAMP)).tolist()
    if not (lines := [(start, end) for start, end in pairwise(reading.line_starts) if counts[start]]):
        return
    bare = bare_words(reading.words)
    yield Kind.LANGUAGE, filing.language, 0, 0
    for page, kind in zip(reading.pages, filing.page_kinds, strict=True):
        if kind == PageKind.ANNEX:
            yield Kind.ORIENTATION, "landscape" if page.landscape else "portrait", 0, 0
    yield from _headings(filing, bare)
    yield from _lines(filing, bare, lines)
    yield from _sentences(filing, bare)
    yield from _positions(filing, lines)
    yield from _fonts(filing, lines)
    if _is_scanned(filing):
        percent = round(100 * np.mean(reading.confidence[filing.in_annex] < _DOUBTFUL_BELOW))
        yield from ((Kind.DOUBT, f"doubt {step}", 0, 0) for step in range(min(percent, _MOST_DOUBTS)))


def _headings(filing: Filing, bare: list[str]) -> Iterator[Finding]:
    titles = []
    for heading in filing.headings:
        if heading.pattern:
            yield Kind.ENUMERATOR, heading.pattern, 0, 0
        if title := wording_key(bare[heading.title_start : heading.end]):
            titles.append((title, heading))
            yield Kind.HEADING, title, heading.title_start, heading.end
    for (before, _), (title, heading) in pairwise(titles):
        yield Kind.HEADING_ORDER, f"{before} {title}", heading.title_start, heading.end


def _lines(filing: Filing, bare: list[str], lines: Lines) -> Iterator[Finding]:
    """A short line is a caption, or a heading that went unnoticed. Where a long one breaks shows the typesetting."""
    title_starts = {heading.start: heading.title_start for heading in filing.headings}
    for line_start, end in lines:
        start = title_starts.get(line_start, line_start)
        if start >= filing.reading.body_end:
            yield Kind.RUNNING_TEXT, wording_key(bare[start:end]), start, end
        if end - start <= _SHORT_LINE_TOKENS:
            if len(key := wording_key(bare[start:end])) >= _LEAST_LETTERS:
                yield Kind.SHORT_LINE, key, start, end
        elif start < filing.reading.body_end:
            yield Kind.LINE, wording_key(bare[start : start + 3] + bare[end - 3 : end]), start, end


def _sentences(filing: Filing, bare: list[str]) -> Iterator[Finding]:
    """Only the opening counts, since it is the same however the lines break and whatever values follow."""
    body_end = filing.reading.body_end
    stops = (index for index, word in enumerate(filing.reading.words[:body_end]) if word == ".")
    for start in [*(heading.end for heading in filing.headings), *(stop + 1 for stop in stops)]:
        end = min(start + 2 * _OPENING_WORDS, body_end)
        words = [word for word in bare[start:end] if word and word != NUMBER]
        if len(words) >= _OPENING_WORDS and filing.in_annex[start]:
            yield Kind.SENTENCE, "".join(words[:_OPENING_WORDS]), start, end


def _near(name: str, points: float) -> Iterator[Finding]:
    """Both ends of its bin, so that two lengths within the tolerance share at least one."""
    step = int(points // _TOLERANCE)
    for edge in (step, step + 1):
        yield Kind.POSITION, f"{name} near {edge * _TOLERANCE:.0f} pt", 0, 0


def _commonest(lengths: NDArray[np.floating], decimals: int) -> list[float]:
    return [points for points, count in Counter(np.round(lengths, decimals).tolist()).most_common(3) if count >= 3]


def _positions(filing: Filing, lines: Lines) -> Iterator[Finding]:
    reading = filing.reading
    firsts, ends = np.array(lines).T
    pages = reading.page[firsts]
    page_sizes = np.array([(0, 0), *((page.width, page.height) for page in reading.pages)])[pages]
    lefts, tops = (reading.box[firsts, :2] * page_sizes).T
    rights = reading.box[ends - 1, 2] * page_sizes[:, 0]
    in_body = firsts < reading.body_end
    for name, edges in (("left edge", lefts), ("right edge", rights)):
        for points in _commonest(edges[in_body], 0):
            yield from _near(name, points)
    for points in set(np.round(tops[~in_body]).tolist()):
        yield from _near("header or footer", points)
    steps = np.diff(tops[in_body])
    for points in _commonest(steps[steps > 2 * _TOLERANCE], 1):
        yield Kind.POSITION, f"line spacing {points:.1f} pt", 0, 0
    if pages.max() > pages[0] and np.count_nonzero(reading.page == pages[0]) < COVER_TOKENS:
        yield Kind.COVER, "cover page", 0, 0


def _fonts(filing: Filing, lines: Lines) -> Iterator[Finding]:
    reading = filing.reading
    digital = {page.number for page in reading.pages if page.source != "ocr"}
    firsts = [start for start, _ in lines]
    columns = (reading.page, reading.font, reading.size, reading.bold, reading.colour, reading.stream)
    rows = zip(*(column[firsts].tolist() for column in columns), strict=True)
    for (font, size, bold, colour, stream), count in Counter(row[1:] for row in rows if row[0] in digital).items():
        if count >= 2 or stream != Stream.BODY:
            style = f"{reading.fonts[font]} {size:.1f} pt{' bold' * bold}{f' #{colour:06x}' * bool(colour)}"
            yield Kind.FONT, f"{style} in the {Stream(stream).name.lower()}", 0, 0
