"""What a user can set about reading, and the limits on a file."""

from collections.abc import Sequence
from dataclasses import dataclass

from ingest.readers.languages import LANGUAGES

SUFFIXES = (".pdf", ".tif", ".tiff", ".png", ".jpg", ".jpeg")
IMAGE_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\x89PNG\r\n", b"\xff\xd8\xff")
MAX_FILE_BYTES = 500 * 2**20
MAX_PAGES = 3000
# Of one page of an image file. A3 at 600 dpi has 70 million.
MAX_PIXELS = 150_000_000
LANGUAGE_NAMES = {code: language.name for code, language in LANGUAGES.items()}


@dataclass(frozen=True)
class ReadingSettings:
    # What OCR chooses from, as ISO 639-1 codes.
    languages: Sequence[str] = ("fr", "de", "en")
    # Whether the neural signals that the installation has turned on help to find the headings.
    heading_signals: bool = True
