"""Sets text on pages, and notes where each labelled value lands."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from ingest.reading import PageKind, Stream

# All that the standard PDF fonts can show.
ENCODING = "cp1252"
A4 = (595.28, 841.89)
ASCENT, DESCENT = 0.79, 0.21
# Regular, bold, italic and both. Vera comes with ReportLab.
_FACES = {
    "Helvetica": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "Times": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "Courier": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
    "Vera": ("Vera", "VeraBd", "VeraIt", "VeraBI"),
}


class Style(NamedTuple):
    family: str
    size: float
    bold: bool = False
    italic: bool = False
    colour: int = 0

    @property
    def font(self) -> str:
        return _FACES[self.family][self.bold + 2 * self.italic]


class Text(NamedTuple):
    string: str
    values: tuple[tuple[int, int, str], ...] = ()  # start, end and entity type


class Run(NamedTuple):
    """Text in one style on one line. Positions are in points from the page's top left."""

    page: int
    stream: Stream
    line: int
    x: float
    baseline: float
    stretch: float  # added to each space
    style: Style
    string: str


class Rectangle(NamedTuple):
    page: int
    x: float
    top: float
    width: float
    height: float
    colour: int


class SetHeading(NamedTuple):
    first_run: int
    title_run: int
    end_run: int
    depth: int


@cache
def character_widths(font: str) -> list[float]:
    """At a size of one point, by byte. Also makes the font known to ReportLab."""
    if font in _FACES["Vera"]:
        pdfmetrics.registerFont(TTFont(font, f"{font}.ttf"))
    return [pdfmetrics.stringWidth(bytes([code]).decode(ENCODING, "ignore"), font, 1) for code in range(256)]


def width_of(string: str, style: Style) -> float:
    return sum(map(character_widths(style.font).__getitem__, string.encode(ENCODING))) * style.size


@dataclass
class Sheets:
    """A filing's pages, from which both its PDF and its reading are made."""

    sizes: list[tuple[float, float]] = field(default_factory=list)
    kinds: list[PageKind] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    rectangles: list[Rectangle] = field(default_factory=list)
    headings: list[SetHeading] = field(default_factory=list)
    entities: list[dict[str, Any]] = field(default_factory=list)
    # Where the next text goes.
    page: int = 0
    stream: Stream = Stream.BODY
    baseline: float = 0
    line: int = 0

    def add_page(self, kind: PageKind, size: tuple[float, float] = A4) -> None:
        self.sizes.append(size)
        self.kinds.append(kind)
        self.page = len(self.sizes)

    def fill(self, x: float, top: float, width: float, height: float, colour: int = 0) -> None:
        self.rectangles.append(Rectangle(self.page, x, top, width, height, colour))

    def put(self, text: Text | str, x: float, style: Style, align: float = 0, same_line: bool = False) -> None:
        """Set one piece at the baseline. `align` is the share of it that stands left of `x`."""
        string, values = (text, ()) if isinstance(text, str) else text
        if align:
            x -= align * width_of(string, style)
        self.line += not same_line
        self.runs.append(Run(self.page, self.stream, self.line, x, self.baseline, 0, style, string))
        for start, end, label in values:
            self.entities.append({"label": label, "text": string[start:end], "boxes": [self._box(start, end)]})

    def wrap(
        self,
        text: Text,
        margins: tuple[float, float],
        style: Style,
        next_line: Callable[[], None],
        justified: bool = False,
        from_x: float | None = None,
    ) -> None:
        """Set a paragraph, from the baseline on. With `from_x`, it goes on from there in the present line."""
        string, (left, right) = text.string, margins
        edges = [0, *accumulate(map(character_widths(style.font).__getitem__, string.encode(ENCODING)))]
        boxes: list[list[dict[str, Any]]] = [[] for _ in text.values]
        start, x = 0, from_x or left
        self.line += from_x is None
        while start < len(string):
            end = bisect_right(edges, edges[start] + (right - x) / style.size) - 1
            stretch = 0.0
            if end < len(string):
                end = max(string.rfind(" ", start, end + 1), start)
                if justified and (spaces := string.count(" ", start, end)):
                    stretch = min((right - x - (edges[end] - edges[start]) * style.size) / spaces, style.size / 3)
            if end > start:
                run = Run(self.page, self.stream, self.line, x, self.baseline, stretch, style, string[start:end])
                self.runs.append(run)
                for (first, last, _), found in zip(text.values, boxes, strict=True):
                    if first < end and last > start:
                        found.append(self._box(max(first, start) - start, min(last, end) - start))
                start = end + 1
            if start < len(string):
                next_line()
                x, self.line = left, self.line + 1
        for (first, last, label), found in zip(text.values, boxes, strict=True):
            self.entities.append({"label": label, "text": string[first:last], "boxes": found})

    def _box(self, start: int, end: int) -> dict[str, Any]:
        """The box of some characters of the latest run."""
        run, (width, height) = self.runs[-1], self.sizes[self.page - 1]
        x0, x1 = (
            run.x + width_of(run.string[:edge], run.style) + run.stretch * run.string.count(" ", 0, edge)
            for edge in (start, end)
        )
        top, bottom = run.baseline - ASCENT * run.style.size, run.baseline + DESCENT * run.style.size
        box = (x0 / width, top / height, x1 / width, bottom / height)
        return {"page": self.page, "box": [round(edge, 4) for edge in box]}
