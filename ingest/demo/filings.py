"""Invented filings with their true answers, as PDFs or already read."""

import csv
import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import orjson

from annexa.progress import Progress, silent
from ingest.demo.accounts import Accounts
from ingest.demo.annex import AnnexLayout
from ingest.demo.forms import set_forms
from ingest.demo.pdfs import draw_pdf, draw_scan
from ingest.demo.readings import read_sheets
from ingest.demo.register import Register
from ingest.demo.typesetting import Sheets
from ingest.metadata.table import METADATA_COLUMNS
from ingest.packing import PackedFiling, pack_filing
from ingest.readers.pool import usable_cores
from ingest.reading import Filing, PageKind

T = TypeVar("T")


class InventedFiling:
    def __init__(self, register: Register, index: int) -> None:
        self.name = register.name(index)
        self._accounts, self._sheets = Accounts(register, index), Sheets()
        self._scan_seed = index if self._accounts.entry.scanned else None
        set_forms(self._sheets, self._accounts)
        AnnexLayout(self._sheets, self._accounts).set_all()

    def filing(self) -> Filing:
        """What ingest would read from the PDF, with the true headings."""
        return read_sheets(self._sheets, self._accounts.template.language, self._scan_seed)

    def pdf(self) -> bytes:
        return draw_pdf(self._sheets) if self._scan_seed is None else draw_scan(self._sheets, self._scan_seed)

    def metadata(self) -> dict[str, Any]:
        company = self._accounts.company
        values = (self.name, company.register, company.name, self._accounts.entry.year)
        return dict(zip(METADATA_COLUMNS, values, strict=True))

    def gold(self) -> dict[str, Any]:
        """The true answers, as a line that `annexa import` also takes."""
        sheets, entry = self._sheets, self._accounts.entry
        headings = [(sheets.runs[heading.first_run : heading.end_run], heading.depth) for heading in sheets.headings]
        return {
            "document": self.name,
            "template": f"t{entry.template}",
            "author": f"t{entry.template}-a{entry.author}",
            "language": self._accounts.template.language,
            "scanned": entry.scanned,
            "form_pages": [number for number, kind in enumerate(sheets.kinds, 1) if kind == PageKind.FORM],
            "headings": [
                {"text": " ".join(run.string for run in runs), "depth": depth, "page": runs[0].page}
                for runs, depth in headings
            ],
            "entities": sorted(sheets.entities, key=lambda entity: entity["boxes"][0]["page"]),
        }


def write_filings(register: Register, folder: Path, progress: Progress = silent) -> None:
    """Fill a folder with documents/, gold.jsonl and metadata.csv."""
    (folder / "documents").mkdir(parents=True, exist_ok=True)
    with (folder / "gold.jsonl").open("wb") as gold, (folder / "metadata.csv").open("w", encoding="utf-8") as table:
        rows = csv.DictWriter(table, METADATA_COLUMNS, lineterminator="\n")
        rows.writeheader()
        done = 0
        for batch in in_batches(register, partial(_write_pdf, folder / "documents"), size=25):
            gold.writelines(line for line, _ in batch)
            rows.writerows(row for _, row in batch)
            done += len(batch)
            progress(done, register.count, "Inventing filings")


def pack_invented(invented: InventedFiling) -> tuple[bytes, dict[str, Any], PackedFiling]:
    return _gold_line(invented), invented.metadata(), pack_filing(invented.filing())


def in_batches(register: Register, convert: Callable[[InventedFiling], T], size: int) -> Iterator[list[T]]:
    """Convert all of a register's filings, in order, on every core."""
    batches = [range(register.count)[start : start + size] for start in range(0, register.count, size)]
    make = partial(_convert_batch, register, convert)
    if len(batches) < 3:
        yield from map(make, batches)
        return
    workers = min(usable_cores(), len(batches))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        # Executor.map would run ahead of the caller without limit, and hold every result.
        ahead: deque[Future[list[T]]] = deque()
        for batch in batches:
            ahead.append(pool.submit(make, batch))
            if len(ahead) > 2 * workers:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def _convert_batch(register: Register, convert: Callable[[InventedFiling], T], indices: range) -> list[T]:
    return [convert(InventedFiling(register, index)) for index in indices]


def _write_pdf(folder: Path, invented: InventedFiling) -> tuple[bytes, dict[str, Any]]:
    (folder / invented.name).write_bytes(invented.pdf())
    return _gold_line(invented), invented.metadata()


def _gold_line(invented: InventedFiling) -> bytes:
    return orjson.dumps(invented.gold(), option=orjson.OPT_APPEND_NEWLINE)
