"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

LOG_INTERVAL_SECONDS = 5


class TerminalProgress:
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._stage: str | None = None
        self._started = self._logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()

    def __call__(self, done: int, total: int, stage: str = "") -> None:
        now = time.monotonic()
        new_stage = stage != self._stage
        if new_stage:
            self._stage, self._started, self._logged = stage, now, now
        if sys.stderr.isatty():
            bar = self._bar or self._start_bar()
            if new_stage:
                bar.reset(bar.task_ids[0], description=stage)
            bar.update(bar.task_ids[0], completed=done, total=total or None)
        elif now - self._logged >= LOG_INTERVAL_SECONDS:
            self._logged = now
            left = f", {(now - self._started) * (total - done) / done:.0f} s left" if done else ""
            print(
                f"{stage or 'Working'}: {done}" + (f" of {total}{left}" if total else ""), file=sys.stderr, flush=True
            )

    def _start_bar(self) -> "rich.progress.Progress":
        from rich import console, progress

        columns = [*progress.Progress.get_default_columns(), progress.MofNCompleteColumn()]
        self._bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
        self._bar.add_task("")
        self._bar.start()
        return self._bar
