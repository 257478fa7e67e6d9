"""The programs that reading depends on, and how to install those that are missing."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial

from ingest.readers.errors import MissingTool
from ingest.readers.languages import LANGUAGES

_found_packs: set[str] = set()


def _missing(what: str, apt: str, brew: str) -> MissingTool:
    command = f"brew install {brew}" if sys.platform == "darwin" else f"sudo apt-get install {apt}"
    return MissingTool(f"{what} is not installed. Install it with: {command}")


def require_poppler() -> None:
    if not (shutil.which("pdftoppm") and shutil.which("pdfinfo")):
        raise _missing("Poppler, which draws the pages,", "poppler-utils", "poppler")


def require_tesseract(language: str) -> None:
    if not shutil.which("tesseract"):
        packs = "tesseract-ocr tesseract-ocr-fra tesseract-ocr-deu"
        raise _missing("Tesseract, which reads scans,", packs, "tesseract tesseract-lang")
    name, pack, _ = LANGUAGES[language]
    if pack not in _found_packs:
        listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=False)
        _found_packs.update(listing.stdout.splitlines())
    if pack not in _found_packs:
        raise _missing(f"Tesseract's {name} language pack", f"tesseract-ocr-{pack}", "tesseract-lang")


def missing_tools(languages: Iterable[str]) -> list[str]:
    """A message for each program or language pack that this machine lacks."""
    checks: list[Callable[[], None]] = [require_poppler, *(partial(require_tesseract, code) for code in languages)]
    messages = []
    for check in checks:
        try:
            check()
        except MissingTool as error:
            messages.append(str(error))
    return list(dict.fromkeys(messages))
