"""A document's frozen tokens, and the layers on top of them."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from enum import IntEnum, StrEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

# [x0, top, x1, bottom], in fractions of the page as displayed.
Box = tuple[float, float, float, float]


class Stream(IntEnum):
    BODY = 0
    HEADER = 1
    FOOTER = 2
    STAMP = 3


class PageKind(StrEnum):
    ANNEX = "annex"
    FORM = "form"
    BLANK = "blank"
    UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    width: float  # in points, as displayed
    height: float
    source: str = "text"  # or "ocr"
    language: str = ""  # ISO 639-1
    turn: int = 0  # degrees clockwise that stand the rendered page upright
    skew: float = 0.0  # degrees anticlockwise, after the turn, that level its lines

    @property
    def landscape(self) -> bool:
        return self.width > self.height


class Token(NamedTuple):
    text: str
    page: int
    box: Box
    line: int  # the same for neighbours on one printed line of one column or table cell
    space: bool = True  # whether white space follows; at a line's end, False joins a hyphenated word
    font: str = ""
    size: float = 0.0  # in points
    bold: bool = False
    italic: bool = False
    colour: int = 0  # 0xRRGGBB
    confidence: int = 100  # OCR's, in percent
    stream: Stream = Stream.BODY


_COLUMN_TYPES = {
    "page": "<u2",
    "line": "<i4",
    "space": "?",
    "font": "<u2",
    "size": "<f4",
    "bold": "?",
    "italic": "?",
    "colour": "<u4",
    "confidence": "u1",
    "stream": "u1",
}
_BOX_STEPS = 65535
_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Reading:
    """Tokens as parallel columns.

    The body comes first, in reading order across all pages. Running headers, footers and stamps follow from
    `body_end`, page by page. So any label is a plain range, and one that crosses pages takes in no running text.
    """

    pages: tuple[Page, ...]
    words: list[str]
    fonts: list[str]
    box: NDArray[np.float32]
    page: NDArray[np.uint16]
    line: NDArray[np.int32]
    space: NDArray[np.bool_]
    font: NDArray[np.uint16]
    size: NDArray[np.float32]
    bold: NDArray[np.bool_]
    italic: NDArray[np.bool_]
    colour: NDArray[np.uint32]
    confidence: NDArray[np.uint8]
    stream: NDArray[np.uint8]

    @classmethod
    def from_tokens(cls, pages: Iterable[Page], tokens: Iterable[Token]) -> Reading:
        """Freeze tokens that are in reading order within each page and stream."""
        values = dict(zip(Token._fields, zip(*tokens, strict=True), strict=False)) or dict.fromkeys(Token._fields, ())
        fonts = {name: index for index, name in enumerate(dict.fromkeys(values["font"]))}
        values["font"] = tuple(map(fonts.__getitem__, values["font"]))
        columns = {name: np.array(values[name], kind) for name, kind in _COLUMN_TYPES.items()}
        box = np.array(values["box"], np.float32).reshape(-1, 4)
        return cls(tuple(pages), list(values["text"]), list(fonts), box, **columns).settled()

    @classmethod
    def from_columns(
        cls, page: Page, words: list[str], fonts: list[str], box: ArrayLike, **given: ArrayLike
    ) -> Reading:
        """A draft of one page. A column that is not given takes `Token`'s default."""
        values = Token._field_defaults | {"page": page.number, "line": 0, "font": 0} | given
        columns = {name: np.full(len(words), values[name], kind) for name, kind in _COLUMN_TYPES.items()}
        return cls((page,), words, fonts, np.asarray(box, np.float32).reshape(-1, 4), **columns)

    @classmethod
    def join(cls, pages: Iterable[Page], parts: Sequence[Reading]) -> Reading:
        """A draft with the tokens of one or more parts, one after the other."""
        fonts: dict[str, int] = {}
        columns = {name: [getattr(part, name) for part in parts] for name in ("box", *_COLUMN_TYPES)}
        lines = 0
        for index, part in enumerate(parts):
            numbers = np.array([fonts.setdefault(name, len(fonts)) for name in part.fonts], np.uint16)
            columns["font"][index] = numbers[part.font]
            columns["line"][index] = part.line + lines
            lines += int(part.line.max(initial=0)) + 1
        words = list(chain.from_iterable(part.words for part in parts))
        return cls(tuple(pages), words, list(fonts), **{name: np.concatenate(all_) for name, all_ in columns.items()})

    def take(self, indices: NDArray[np.intp]) -> Reading:
        """A draft with these tokens, in this order."""
        columns = {name: getattr(self, name).take(indices, axis=0) for name in ("box", *_COLUMN_TYPES)}
        return Reading(self.pages, list(map(self.words.__getitem__, indices.tolist())), self.fonts, **columns)

    def settled(self) -> Reading:
        """Turn a draft into a reading: the body first, lines numbered from 0, and boxes as they will be stored."""
        ordered = self.take(np.lexsort((self.stream, self.page, self.stream != Stream.BODY)))
        new_line = np.zeros(len(self), bool)
        for column in (ordered.page, ordered.stream, ordered.line):
            new_line[1:] |= column[1:] != column[:-1]
        return replace(ordered, line=np.cumsum(new_line, dtype=np.int32), box=_from_steps(_to_steps(ordered.box)))

    def tokens(self) -> list[Token]:
        columns = {name: getattr(self, name).tolist() for name in _COLUMN_TYPES}
        columns["text"] = self.words
        columns["box"] = map(tuple, self.box.tolist())
        columns["font"] = map(self.fonts.__getitem__, columns["font"])
        columns["stream"] = map(Stream, columns["stream"])
        return list(map(Token, *(columns[name] for name in Token._fields)))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def body_end(self) -> int:
        return int(np.count_nonzero(self.stream == Stream.BODY))

    @cached_property
    def line_starts(self) -> list[int]:
        """Line `n` holds the tokens from `line_starts[n]` up to `line_starts[n + 1]`."""
        return [*np.flatnonzero(np.diff(self.line, prepend=-1)).tolist(), len(self)]

    def page_ranges(self, number: int) -> tuple[range, range]:
        """A page's body tokens, and its running ones."""
        body = np.searchsorted(self.page[: self.body_end], [number, number + 1])
        running = np.searchsorted(self.page[self.body_end :], [number, number + 1]) + self.body_end
        return range(*body.tolist()), range(*running.tolist())

    def can_label(self, start: int, end: int) -> bool:
        """Whether the range lies in the body, or in one header, footer or stamp."""
        if not 0 <= start < end <= len(self):
            return False
        last = end - 1
        one_piece = self.stream[start] == self.stream[last] and self.page[start] == self.page[last]
        return end <= self.body_end or bool(one_piece and start >= self.body_end)

    def text(self, start: int, end: int) -> str:
        pieces = zip(self.words[start:end], self.space[start:end].tolist(), strict=True)
        return "".join(word + " " if space else word for word, space in pieces).rstrip()

    def boxes(self, start: int, end: int) -> list[tuple[int, Box]]:
        """The page and the box of each line of a range."""
        found = []
        starts = self.line_starts
        for line in range(int(self.line[start]), int(self.line[end - 1]) + 1):
            first = max(start, starts[line])
            x0, top, x1, bottom = zip(*self.box[first : min(end, starts[line + 1])].tolist(), strict=True)
            found.append((int(self.page[first]), (min(x0), min(top), max(x1), max(bottom))))
        return found

    def tokens_in(self, page: int, box: Sequence[float]) -> list[int]:
        """The tokens whose centres a box holds."""
        x, y = (self.box[:, 0] + self.box[:, 2]) / 2, (self.box[:, 1] + self.box[:, 3]) / 2
        inside = (self.page == page) & (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3])
        return np.flatnonzero(inside).tolist()

    def pack(self) -> bytes:
        head = orjson.dumps([_FORMAT, [astuple(page) for page in self.pages], self.words, self.fonts])
        columns = [getattr(self, name).astype(kind).tobytes() for name, kind in _COLUMN_TYPES.items()]
        return zlib.compress(b"".join([head, b"\n", _to_steps(self.box).T.tobytes(), *columns]), 3)

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> Reading:
        head, _, rest = zlib.decompress(packed).partition(b"\n")
        version, *parts = orjson.loads(head)
        if version != _FORMAT:
            raise ValueError(f"The reading is packed in format {version}, which this version of Annexa cannot read.")
        pages, words, fonts = parts
        steps = np.frombuffer(rest, "<u2", 4 * len(words))
        offset, columns = steps.nbytes, {}
        for name, kind in _COLUMN_TYPES.items():
            columns[name] = np.frombuffer(rest, kind, len(words), offset)
            offset += columns[name].nbytes
        return cls(tuple(Page(*page) for page in pages), words, fonts, _from_steps(steps.reshape(4, -1).T), **columns)


def _to_steps(box: NDArray[np.float32]) -> NDArray[np.uint16]:
    return np.rint(np.clip(box, 0, 1) * _BOX_STEPS).astype("<u2")


def _from_steps(steps: NDArray[np.uint16]) -> NDArray[np.float32]:
    return steps.astype(np.float32) / np.float32(_BOX_STEPS)


@dataclass(frozen=True, slots=True)
class Heading:
    start: int  # the first token, the enumerator's if there is one
    title_start: int  # the first token after the enumerator
    end: int
    depth: int  # from 1
    pattern: str = ""  # the enumerator with its numbers masked, such as "NOTE 0."; empty when unnumbered

    def as_row(self) -> list[int | str]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass(frozen=True, eq=False)
class Filing:
    """A reading with its layers: what the later stages work on."""

    reading: Reading
    page_kinds: Sequence[PageKind]
    headings: Sequence[Heading] = ()

    @cached_property
    def in_annex(self) -> NDArray[np.bool_]:
        """For each token, whether its page belongs to the annex."""
        annex_pages = np.array([False, *(kind == PageKind.ANNEX for kind in self.page_kinds)])
        return annex_pages[self.reading.page]

    @cached_property
    def language(self) -> str:
        """The language of most of the annex, or of most of the filing when it has no annex."""
        pages = self.reading.page[self.in_annex] if self.in_annex.any() else self.reading.page
        counts = np.bincount(pages, minlength=len(self.reading.pages) + 1)
        totals: dict[str, int] = {}
        for page in self.reading.pages:
            if page.language:
                totals[page.language] = totals.get(page.language, 0) + int(counts[page.number])
        return max(totals, key=totals.__getitem__, default="")
