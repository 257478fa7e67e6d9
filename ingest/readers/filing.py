"""Reads one file from start to finish, as steps that can run in other processes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ingest.headings.signals.choice import chosen_signals
from ingest.readers.settings import ReadingSettings
from ingest.readers.stages import Finished, Unread
from ingest.reading import Filing

# Calls a function of `ingest.readers.steps`, by name, with each tuple of arguments, and gives the results.
Steps = Callable[[str, Sequence[tuple[Any, ...]]], list[Any]]
Finish = Callable[[Filing], Any]

PAGES_IN_A_STEP = 32


@dataclass(frozen=True)
class Again:
    """Pages of a filing to read again by OCR, whatever digital text they have. With none, only its headings."""

    filing: Filing
    pages: Sequence[int]
    language: str = ""  # detected when empty


def read_filing(path: Path, settings: ReadingSettings | None = None, again: Again | None = None) -> Filing:
    """In this process. Files from users go through `pool.read_files`, which survives a crash."""
    from ingest.readers import steps

    def run(name: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [getattr(steps, name)(*arguments) for arguments in calls]

    return read_in_steps(run, path, settings or ReadingSettings(), again, None)


def read_in_steps(run: Steps, path: Path, settings: ReadingSettings, again: Again | None, finish: Finish | None) -> Any:
    if not (choices := chosen_signals() if settings.heading_signals else []):
        return _read(run, path, settings, again, finish)
    filing = _read(run, path, settings, again, None)
    # A few pages at a time, so that a long file neither outlasts a step's patience nor keeps to one core.
    numbers = range(1, len(filing.page_kinds) + 1)
    batches = [numbers[first : first + PAGES_IN_A_STEP] for first in range(0, len(numbers), PAGES_IN_A_STEP)]
    shifts = run("consult_signals", [(choices, path, filing, batch) for batch in batches])
    return run("revise_headings", [(filing, sum(shifts), finish)])[0]


def _read(run: Steps, path: Path, settings: ReadingSettings, again: Again | None, finish: Finish | None) -> Any:
    if again and not again.pages:
        return run("revise_headings", [(again.filing, 0, finish)])[0]
    if again:
        pages: dict[int, Any] = {number: Unread(number) for number in sorted(again.pages)}
    else:
        (begun,) = run("begin", [(path, PAGES_IN_A_STEP, finish)])
        if isinstance(begun, Finished):
            return begun.result
        page_count, pages = begun
        rest = range(len(pages) + 1, page_count + 1)
        batches = [(path, rest[first : first + PAGES_IN_A_STEP]) for first in range(0, len(rest), PAGES_IN_A_STEP)]
        for batch in run("read_text", batches):
            pages |= batch
    if scans := [page for page in pages.values() if isinstance(page, Unread)]:
        languages = [again.language] if again and again.language else list(settings.languages)
        (language,) = languages if len(languages) == 1 else run("guess_language", [(path, scans, languages)])
        drafts = run("read_scan", [(path, scan, language, languages) for scan in scans])
        pages |= {scan.number: draft for scan, draft in zip(scans, drafts, strict=True)}
    return run("conclude", [(pages, again.filing if again else None, finish)])[0]
