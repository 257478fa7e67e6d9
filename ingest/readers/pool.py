"""Reads many files at once, on all cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from annexa.errors import Refusal
from ingest.readers.filing import Again, Finish, read_in_steps
from ingest.readers.settings import ReadingSettings
from ingest.readers.worker import Worker

__all__ = ["Again", "Outcome", "Task", "read_files"]

# For one step: a page of OCR, or a few dozen digital ones.
PATIENCE_SECONDS = 180
# Files in hand for each process: enough to keep it busy while the caller stores results.
_FILES_AHEAD = 16


@dataclass(frozen=True)
class Task:
    key: Any
    path: Path
    again: Again | None = None


@dataclass(frozen=True)
class Outcome:
    key: Any
    result: Any = None
    refusal: str = ""


def read_files(
    tasks: Iterable[Task],
    finish: Finish | None = None,
    settings: ReadingSettings | None = None,
    workers: int | None = None,
    tick: Callable[[float], None] | None = None,
) -> Generator[Outcome, None, None]:
    """Yield each file's outcome as it is ready. Closing the generator stops the processes.

    `finish` runs in the pool on each filing, and what it returns is the result. `tick` hears, at least twice a
    second, how many files' worth of the work in hand is done.
    """
    count = workers or usable_cores()
    waiting = iter(tasks)
    in_hand: dict[Future[Outcome], _File] = {}
    with ThreadPoolExecutor(count * _FILES_AHEAD) as files, closing(_Pool(count)) as pool:
        while True:
            for task in islice(waiting, count * _FILES_AHEAD - len(in_hand)):
                file = _File(pool)
                in_hand[files.submit(file.read, task, settings or ReadingSettings(), finish)] = file
            if not in_hand:
                return
            for future in wait(in_hand, 0.5, FIRST_COMPLETED).done:
                del in_hand[future]
                yield future.result()
            if tick:
                tick(sum(file.share_done for file in in_hand.values()))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Request(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    answer: Future[Any]


class _Pool:
    """Each thread starts a process when it first needs one, and again after a crash."""

    def __init__(self, count: int) -> None:
        self._queue: deque[_Request] = deque()
        self._workers: dict[int, Worker] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._threads = [threading.Thread(target=self._serve, args=[seat], daemon=True) for seat in range(count)]
        for thread in self._threads:
            thread.start()

    def submit(self, name: str, arguments: tuple[Any, ...]) -> Future[Any]:
        request = _Request(name, arguments, Future())
        with self._changed:
            if self._closed:
                raise CancelledError
            self._queue.append(request)
            self._changed.notify()
        return request.answer

    def _serve(self, seat: int) -> None:
        following: _Request | None = None
        sent_to = None
        while request := following or self._take():
            was_sent, following = bool(following), None
            try:
                # A process that ended on the request before never saw this one.
                worker = sent_to if was_sent and sent_to and not sent_to.killed else None
                if not worker:
                    worker = self._worker(seat)
                    worker.send(request.name, request.arguments)
                sent_to = None
                if following := self._take_ahead():
                    worker.send(following.name, following.arguments)
                    sent_to = worker
                request.answer.set_result(worker.receive(PATIENCE_SECONDS))
            except Exception as error:
                request.answer.set_exception(error)

    def _take(self) -> _Request | None:
        with self._changed:
            while self._changed.wait_for(lambda: self._queue or self._closed) and not self._closed:
                if (request := self._queue.popleft()).answer.set_running_or_notify_cancel():
                    return request
        return None

    def _take_ahead(self) -> _Request | None:
        """A file for the process to go on to, or it would idle while this thread waits for the interpreter's lock.

        Only a file's first step is short enough to be sent without blocking while the process sends its answer, and
        none is taken that another process could soon start on.
        """
        with self._changed:
            if len(self._queue) >= len(self._threads) and self._queue[0].name == "begin":
                request = self._queue.popleft()
                return request if request.answer.set_running_or_notify_cancel() else None
        return None

    def _worker(self, seat: int) -> Worker:
        with self._changed:
            if self._closed:
                raise CancelledError
            if seat in self._workers and not self._workers[seat].alive:
                self._workers.pop(seat).close()
            if seat not in self._workers:
                self._workers[seat] = Worker()
            return self._workers[seat]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            while self._queue:
                self._queue.pop().answer.cancel()
            self._changed.notify_all()
        for worker in self._workers.values():
            worker.kill()
        for thread in self._threads:
            thread.join()
        for worker in self._workers.values():
            worker.close()


class _File:
    def __init__(self, pool: _Pool) -> None:
        self._pool = pool
        self.share_done = 0.0

    def read(self, task: Task, settings: ReadingSettings, finish: Finish | None) -> Outcome:
        try:
            return Outcome(task.key, read_in_steps(self._run, Path(task.path), settings, task.again, finish))
        except Refusal as refusal:
            return Outcome(task.key, refusal=str(refusal))

    def _run(self, name: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        futures = [self._pool.submit(name, arguments) for arguments in calls]
        results = []
        try:
            for future in futures:
                results.append(future.result())
                if name == "read_scan":  # beside which the other steps take no time
                    self.share_done = len(results) / len(futures)
        finally:
            for future in futures:
                future.cancel()
        return results
