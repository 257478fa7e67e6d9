"""Reads a page by OCR."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

from ingest.readers.digital import lay_out
from ingest.readers.files import image_page, is_pdf, open_pdf
from ingest.readers.geometry import NO_BOXES, tilt_boxes, turn_page, turn_tokens
from ingest.readers.ink import Ink
from ingest.readers.languages import detect_language
from ingest.readers.render import stand_upright
from ingest.readers.scanned_type import make_tokens
from ingest.readers.second_look import with_overlooked
from ingest.readers.stages import Unread
from ingest.readers.tesseract import ONE_BLOCK, WHOLE_PAGE, Word, legibility, recognise
from ingest.readers.tokenise import word_pieces
from ingest.reading import Page, Reading, Stream

# Tesseract scales each line to one height, so more dots cost time and help only with small type.
_DPI, _DPI_FOR_SMALL_TYPE = 200, 300
_SMALL_TYPE = 4.2  # the median height of its letters, in points
_MOST_PIXELS = 16_000_000
# A page that leans less is shown as it was scanned, so that its boxes agree with other programs' too.
_NOTICEABLE_SKEW = 1.5
_SAMPLE_LETTERS = 220


class _Sheet:
    """A page's picture, turned and levelled, without its good digital text."""

    def __init__(self, image: Image.Image, page: Page) -> None:
        self._drawn = image, page
        self.dots_per_point = image.width / page.width
        self.page, self.ink = page, Ink(image, self.dots_per_point)
        if self.ink.runs_sideways:
            self.turn(90)
        self.lean = self.ink.skew()
        if abs(self.lean) > _NOTICEABLE_SKEW:
            self.page, self.lean = replace(self.page, skew=self.lean), 0.0
            self.turn(0)

    def turn(self, degrees: int) -> None:
        self.page = turn_page(self.page, degrees)
        self.ink = Ink(stand_upright(self._drawn[0], self.page.turn, self.page.skew), self.dots_per_point)

    def read(self, language: str) -> list[Word]:
        return recognise(Image.fromarray(self.ink.grey), self.dots_per_point, language, WHOLE_PAGE)

    def read_block(self, image: Image.Image, language: str) -> list[Word]:
        return recognise(image, self.dots_per_point, language, ONE_BLOCK)

    def read_sample(self, language: str, turn: int = 0) -> list[Word]:
        return self.read_block(self.ink.sample(_SAMPLE_LETTERS).rotate(-turn, expand=True), language)


def guess_language(path: Path, unread: Unread, languages: Sequence[str]) -> str:
    """From a strip of one page: a pass with one language is much faster than a pass with several."""
    sheet = _Sheet(*_draw(path, unread, _DPI)[:2])
    if not len(sheet.ink.letters):
        return languages[0]
    words = sheet.read_sample(languages[0])
    if not _is_legible(words):
        words = max(words, sheet.read_sample(languages[0], 180), key=legibility)
    return _language_of(words, languages) or languages[0]


def read_scan(path: Path, unread: Unread, language: str, languages: Sequence[str]) -> Reading:
    """Start with `language`, and change to another of `languages` if the page turns out to be in it."""
    image, page, finest_dpi = _draw(path, unread, _DPI)
    sheet = _Sheet(image, page)
    if len(sheet.ink.letters) < 2:
        return unread.digital or Reading.from_columns(page, [], [], NO_BOXES)
    if sheet.ink.letter_height < _SMALL_TYPE * sheet.dots_per_point and finest_dpi > 1.2 * _DPI:
        sheet = _Sheet(*_draw(path, unread, _DPI_FOR_SMALL_TYPE)[:2])
    if sheet.page.turn:
        _turn_if_upside_down(sheet, language)
    words = sheet.read(language)
    if not _is_legible(words) and not sheet.page.turn and _turn_if_upside_down(sheet, language):
        words = sheet.read(language)
    found = _language_of(words, languages)
    if found and found != language:
        language, words = found, sheet.read(found)
    words = with_overlooked(words, sheet.ink, partial(sheet.read_block, language=language))
    if not words and unread.digital:
        return unread.digital
    page = replace(sheet.page, source="ocr", language=language if len(languages) == 1 else "")
    scanned = make_tokens(words, sheet.ink, page, sheet.lean)
    digital = [_on_scan(draft, page, len(scanned)) for draft in unread.drafts]
    return lay_out(page, [*digital, scanned] if len(scanned) else digital, sheet.ink.rules, sheet.lean)


def _language_of(words: list[Word], languages: Sequence[str]) -> str:
    return detect_language((piece for word in words for piece in word_pieces(word.text)), languages)


def _is_legible(words: list[Word]) -> bool:
    return legibility(words) > 0.4 * sum(len(word.text) for word in words)


def _turn_if_upside_down(sheet: _Sheet, language: str) -> bool:
    as_is, turned = (legibility(sheet.read_sample(language, turn)) for turn in (0, 180))
    if upside_down := turned > 1.5 * as_is + 3:
        sheet.turn(180)
    return upside_down


def _on_scan(draft: Reading, page: Page, scanned_tokens: int) -> Reading:
    """Digital text follows the page's tilt. A little of it on a scan was stamped there."""
    draft = replace(draft, box=tilt_boxes(draft.box, draft.pages[0], page.skew))
    at_edge = (draft.box[:, 3] < 0.1) | (draft.box[:, 1] > 0.9)
    if len(draft) < min(40, scanned_tokens / 2) and at_edge.all():
        return replace(draft, stream=np.full(len(draft), Stream.STAMP, np.uint8))
    return draft


def _draw(path: Path, unread: Unread, dpi: int) -> tuple[Image.Image, Page, float]:
    """The page in grey, and the resolution beyond which it has no more detail."""
    if is_pdf(path):
        with open_pdf(path) as document, closing(document[unread.number - 1]) as source:
            size = source.get_size()
            image = source.render(_dots_per_point(dpi, *size), grayscale=True).to_pil().convert("L")
            pictures = list(source.get_objects([FPDF_PAGEOBJ_IMAGE]))
            finest_dpi = 72 * max(pictures[0].get_px_size()) / max(size) if len(pictures) == 1 else math.inf
            finest_dpi = finest_dpi if finest_dpi > 90 else math.inf  # or it is only a logo
    else:
        image, size = image_page(path, unread.number)
        scale, finest_dpi = _dots_per_point(dpi, *size), 72 * image.width / size[0]
        pixels = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
        image = image.convert("L").resize(pixels, Image.Resampling.BICUBIC, reducing_gap=2)
    pen = ImageDraw.Draw(image)
    paper = int(np.median(image.resize((32, 32), Image.Resampling.NEAREST)))
    for draft in unread.drafts:
        if draft.stream[0] == Stream.BODY:  # a watermark's box would hide what is under it
            for box in turn_tokens(draft, -draft.pages[0].turn).box * (image.size * 2) + [-1, 0, 1, 0]:
                pen.rectangle(box.tolist(), paper)
    return image, Page(unread.number, *size), finest_dpi


def _dots_per_point(dpi: int, width: float, height: float) -> float:
    return min(dpi / 72, math.sqrt(_MOST_PIXELS / (width * height)), 20_000 / max(width, height))
