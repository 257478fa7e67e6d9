"""Keeps the web server and the workers running."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from django.db import DatabaseError, connection

from annexa.housekeeping import forget_old_records
from annexa.recovery import forget_workers, hand_back_jobs, note_workers, recover_jobs, task_queue_answers

log = logging.getLogger(__name__)

ROUND_SECONDS = 1.0
HOUSEKEEPING_SECONDS = 3600
STALL_SECONDS = 10


class Child:
    def __init__(self, role: str, argument: str, keep_open: Sequence[int] = ()) -> None:
        self.role, self.argument, self.keep_open = role, argument, keep_open
        self.start()

    def start(self) -> None:
        # -P keeps the current folder off the import path.
        command = [sys.executable, "-P", "-m", "annexa.processes.child", self.role, self.argument]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=sys.stderr, pass_fds=self.keep_open, process_group=0
        )

    def revive(self) -> bool:
        """Whether it had died."""
        if self.process.poll() is None:
            return False
        log.warning("The %s process (%s) ended with status %s; starting it again.", *self._description())
        self.stop()
        self.start()
        return True

    def stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _description(self) -> tuple[str, str, int]:
        return self.role, self.argument, self.process.returncode


class Stalls:
    """A locked or absent database, or a suspended machine, silences healthy jobs too. They get time to speak again."""

    def __init__(self, now: float) -> None:
        self.last_round = self.calm_from = now

    def are_over(self, now: float) -> bool:
        if now - self.last_round > STALL_SECONDS:
            self.calm_from = now + STALL_SECONDS
        self.last_round = now
        return now >= self.calm_from


def supervise(queues: Sequence[str], listener: socket.socket | None = None) -> None:
    """Returns after SIGINT or SIGTERM."""
    stopping = threading.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stopping.set())
    web = [Child("web", str(listener.fileno()), [listener.fileno()])] if listener else []
    workers = [Child("worker", queue) for queue in queues]
    tidied, stalls, reachable = float("-inf"), Stalls(time.time()), True
    try:
        while not stopping.is_set():
            steady = [child for child in web + workers if not child.revive()]
            was_reachable, reachable = reachable, task_queue_answers()
            if was_reachable and not reachable:
                log.warning("Redis does not answer. Jobs wait until it is back.")
            try:
                if reachable:
                    note_workers(child.argument for child in steady if child in workers)
                    if stalls.are_over(time.time()):
                        recover_jobs()
                if time.monotonic() - tidied > HOUSEKEEPING_SECONDS:
                    forget_old_records()
                    tidied = time.monotonic()
            except DatabaseError as error:
                log.warning("The database does not answer: %s", error)
                connection.close()
            stopping.wait(ROUND_SECONDS)
        hand_back_jobs(worker.process.pid for worker in workers)
        forget_workers(queues)
    finally:
        for child in workers + web:
            child.stop()
