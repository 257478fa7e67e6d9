"""Runs Tesseract on an image."""

import unicodedata
from typing import NamedTuple

import pytesseract
from PIL import Image

from ingest.readers.errors import Unreadable
from ingest.readers.languages import LANGUAGES
from ingest.readers.tools import require_tesseract

# Tesseract's page segmentation modes.
WHOLE_PAGE = 3
ONE_BLOCK = 6


class Word(NamedTuple):
    text: str
    x0: int  # in pixels
    top: int
    x1: int
    bottom: int
    confidence: int
    line: int

    @property
    def has_letters(self) -> bool:
        return any(map(str.isalnum, self.text))


def recognise(image: Image.Image, dots_per_point: float, language: str, mode: int) -> list[Word]:
    require_tesseract(language)
    image.format = "PPM"  # or pytesseract spends a tenth of a second on compressing it
    options = f"--psm {mode} --dpi {min(max(round(72 * dots_per_point), 70), 600)}"
    try:
        table = pytesseract.image_to_data(image, LANGUAGES[language].pack, options)
    except pytesseract.TesseractError as error:
        raise Unreadable(f"Tesseract failed on a page: {error.message or f'exit status {error.status}'}") from error
    lines: list[list[Word]] = []
    for row in table.split("\n")[1:]:
        cells = row.split("\t")
        if cells[0] == "4":
            lines.append([])
        elif cells[0] == "5" and (text := "".join(unicodedata.normalize("NFC", cells[11]).split())):
            x0, top, width, height = map(int, cells[6:10])
            lines[-1].append(Word(text, x0, top, x0 + width, top + height, max(round(float(cells[10])), 0), len(lines)))
    return [word for line in lines if line and not _runs_up_the_page(line) for word in line]


def _runs_up_the_page(line: list[Word]) -> bool:
    """A receipt stamp, which fits in no line, or a column of single figures misread as one."""
    width = max(word.x1 for word in line) - min(word.x0 for word in line)
    height = max(word.bottom for word in line) - min(word.top for word in line)
    length = sum(len(word.text) for word in line)
    return length >= 2 and width < (0.8 if length >= 4 else 0.4) * height


def legibility(words: list[Word]) -> int:
    """The number of letters and digits in the words that Tesseract is sure of."""
    return sum(sum(map(str.isalnum, word.text)) for word in words if word.confidence >= 75 and len(word.text) > 2)
