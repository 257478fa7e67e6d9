"""A process that runs steps of reading, so that a parser's hang or crash harms nothing else."""

import contextlib
import gc
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import traceback
from multiprocessing.connection import Connection, Pipe
from tempfile import TemporaryDirectory
from typing import Any

from annexa.errors import Refusal
from ingest.readers.errors import MissingTool, Unreadable

_MOST_MEMORY = 4 * 2**30
# The pool has a process for each core, so threads would only get in each other's way.
_ONE_THREAD = dict.fromkeys(["OMP_THREAD_LIMIT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


class Worker:
    """The parent's end. It is not a fork, which would copy the parent's threads and database connections."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="annexa-reading-", ignore_cleanup_errors=True)
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": self._scratch.name},
                process_group=0,
            )
        self._ready = self.killed = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, name: str, arguments: tuple[Any, ...]) -> None:
        """If the process has ended, `receive` says so, of the request that it ended on."""
        with contextlib.suppress(OSError):
            self._connection.send((name, arguments))

    def receive(self, patience: float) -> Any:
        """The result of the oldest request that has had no answer."""
        try:
            self._ready = self._ready or self._connection.recv()
            if not self._connection.poll(patience):
                self.kill()
                raise Unreadable(f"Reading was stopped: part of the file took more than {patience:g} seconds.")
            error, result = self._connection.recv()
        except (EOFError, OSError):
            self.kill()
            if not self._ready:
                raise MissingTool("A reading process could not start. Its error is in the terminal or log.") from None
            raise Unreadable("The parser crashed on this file, which is damaged or needs too much memory.") from None
        if error:
            raise error
        return result

    def kill(self) -> None:
        """With the Tesseract that it may have started."""
        self.killed = True
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def close(self) -> None:
        self.kill()
        self._connection.close()
        if self._process.stdin:
            self._process.stdin.close()
        self._scratch.cleanup()


def _die_with_parent() -> None:
    """However the parent ends, that closes this process's standard input."""
    os.read(0, 1)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _serve(connection: Connection) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with contextlib.suppress(ValueError, OSError):  # macOS has no such limit, and a lower one may be in force
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    from ingest.readers import steps

    # What was imported stays for good, and the collector need not go through it again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    connection.send(True)
    while True:
        name, arguments = connection.recv()
        answer: tuple[Refusal | None, Any]
        try:
            answer = None, getattr(steps, name)(*arguments)
        except Refusal as refusal:
            answer = refusal, None
        except MemoryError:
            answer = Unreadable(f"The file needs more than {_MOST_MEMORY >> 30} GB of memory to read."), None
        except Exception as error:
            traceback.print_exc()
            answer = Unreadable(f"Reading failed unexpectedly ({type(error).__name__}: {error})."), None
        connection.send(answer)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
    _die_with_parent()
