"""The steps of reading a file, each of which runs in one process.

OCR's libraries take longer to import than a hundred digital pages take to read, so they are imported on first use.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ingest.headings.detect import find_headings
from ingest.headings.pieces import Floats
from ingest.headings.signals.choice import Choice
from ingest.readers.assemble import assemble
from ingest.readers.digital import read_digital_page
from ingest.readers.files import count_image_pages, is_pdf, open_pdf
from ingest.readers.filing import Finish
from ingest.readers.languages import detect_language
from ingest.readers.stages import Finished, Unread
from ingest.reading import Filing, Reading

Pages = dict[int, Reading | Unread]


def begin(path: Path, most_pages: int, finish: Finish | None) -> Finished | tuple[int, Pages]:
    """Read a short digital filing whole. For any other, give its page count and its first pages."""
    if not is_pdf(path):
        count = count_image_pages(path)
        return count, {number: Unread(number) for number in range(1, count + 1)}
    with open_pdf(path) as document:
        count = len(document)
        pages = {number: read_digital_page(document, number) for number in range(1, min(count, most_pages) + 1)}
    drafts = {number: page for number, page in pages.items() if isinstance(page, Reading)}
    return Finished(conclude(drafts, None, finish)) if len(drafts) == count else (count, pages)


def read_text(path: Path, numbers: Sequence[int]) -> Pages:
    with open_pdf(path) as document:
        return {number: read_digital_page(document, number) for number in numbers}


def guess_language(path: Path, unread: Sequence[Unread], languages: Sequence[str]) -> str:
    if found := detect_language((word for page in unread if page.digital for word in page.digital.words), languages):
        return found
    from ingest.readers import scans

    return scans.guess_language(path, unread[len(unread) // 2], languages)


def read_scan(path: Path, unread: Unread, language: str, languages: Sequence[str]) -> Reading:
    from ingest.readers import scans

    return scans.read_scan(path, unread, language, languages)


def conclude(drafts: dict[int, Reading], earlier: Filing | None, finish: Finish | None) -> Any:
    filing = assemble(drafts, earlier)
    return finish(filing) if finish else filing


def consult_signals(choices: Sequence[Choice], path: Path, filing: Filing, numbers: Sequence[int]) -> Floats:
    from ingest.headings.signals.consulting import consult

    return consult(choices, path, filing, numbers)


def revise_headings(filing: Filing, shift: Floats | float, finish: Finish | None) -> Any:
    filing = replace(filing, headings=find_headings(filing.reading, filing.page_kinds, shift))
    return finish(filing) if finish else filing
