"""Collects documents whose headings are known: from gold files, and from PDFs with bookmarks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson
import pypdfium2

from annexa.errors import Refusal
from ingest.headings.outlines import Entry, read_bookmarks
from ingest.readers.pool import Task, read_files
from ingest.readers.settings import ReadingSettings
from ingest.reading import Filing


class Source(NamedTuple):
    path: Path
    family: str
    truth: list[Entry] | None  # None: take the bookmarks


class Known(NamedTuple):
    source: Source
    filing: Filing | None
    truth: list[Entry]
    refusal: str = ""


def list_sources(paths: Sequence[Path]) -> list[Source]:
    """A path is a gold file, a PDF, or a folder with either. A PDF's family is its folder."""
    sources: list[Source] = []
    for path in paths:
        if not path.exists():
            raise Refusal(f"There is no file or folder {path}.")
        gold = path / "gold.jsonl" if path.is_dir() else path
        if gold.suffix == ".jsonl" and gold.exists():
            sources += _from_gold(gold)
        else:
            pdfs = sorted(path.rglob("*.[pP][dD][fF]")) if path.is_dir() else [path]
            sources += [Source(pdf, pdf.resolve().parent.name, None) for pdf in pdfs]
    if not sources:
        raise Refusal(f"There are no PDFs or gold files in {', '.join(map(str, paths))}.")
    return sources


def read_sources(sources: Sequence[Source], most_pages: int) -> Iterator[Known]:
    """Read the start of each, in no fixed order."""
    with TemporaryDirectory() as folder:
        tasks, truths = [], {}
        for place, source in enumerate(sources):
            copy = Path(folder, f"{place}.pdf")
            try:
                truth = read_bookmarks(source.path) if source.truth is None else source.truth
                with pypdfium2.PdfDocument(source.path) as whole, pypdfium2.PdfDocument.new() as start:
                    start.import_pages(whole, list(range(min(len(whole), most_pages))))
                    start.save(copy)
            except (pypdfium2.PdfiumError, FileNotFoundError):
                yield Known(source, None, [], "It is missing, or not a PDF that opens.")
                continue
            truths[place] = [entry for entry in truth if entry.page <= most_pages]
            if truths[place]:
                tasks.append(Task(place, copy))
            else:
                yield Known(source, None, [], "It has no bookmarks or true headings on the pages that are read.")
        for outcome in read_files(tasks, settings=ReadingSettings(heading_signals=False)):
            yield Known(sources[outcome.key], outcome.result, truths[outcome.key], outcome.refusal)


def _from_gold(gold: Path) -> Iterator[Source]:
    folder = gold.parent / "documents" if (gold.parent / "documents").is_dir() else gold.parent
    try:
        lines = gold.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise Refusal(f"{gold} is not UTF-8 text. Save it with that encoding.") from error
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
            truth = [Entry(each["text"].strip(), int(each["depth"]), int(each["page"])) for each in record["headings"]]
            family = record.get("family") or f"{gold.resolve().parent.name} {record.get('language', '')}".strip()
            yield Source(folder / record["document"], str(family), truth)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            wanted = 'a JSON object with "document" and "headings", each heading with "text", "depth" and "page"'
            raise Refusal(f"Line {number} of {gold} is not {wanted}.") from error
