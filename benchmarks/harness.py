"""What the benchmarks share: an installation of their own, and a way to time a command."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

ANNEXA = str(Path(sys.executable).with_name("annexa"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # with the child processes'
    megabytes: float  # the peak of the largest process
    output: str


def measure(*command: object, home: Path | None = None) -> Cost:
    environment = os.environ | ({"ANNEXA_HOME": str(home)} if home else {})
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in (0, 3):
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, output.read())


def annexa(home: Path, *arguments: object) -> Cost:
    return measure(ANNEXA, *arguments, home=home)


@contextmanager
def empty_home() -> Iterator[Path]:
    with TemporaryDirectory(prefix="annexa-benchmark-") as folder:
        yield Path(folder)


def enter_home(home: Path) -> None:
    """Set Django up in this process. Import models only afterwards."""
    import django

    os.environ |= {"ANNEXA_HOME": str(home), "DJANGO_SETTINGS_MODULE": "annexa.settings"}
    django.setup()
    from annexa.upgrade import prepare_database

    prepare_database()


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
