"""The files as they were given, kept in the storage under the hash of their content."""

import hashlib
import io
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from annexa.errors import Refusal
from annexa.models import Project

ORIGINAL_GONE = "The stored copy of this file is gone. Add the file again."
STORED_AT_ONCE = 8
_LARGEST_IN_MEMORY = 4 * 2**20
# They last as long as the process, and with them their connections to S3.
_threads = ThreadPoolExecutor(STORED_AT_ONCE)


def start_storing(project: Project, file: IO[bytes]) -> Future[tuple[str, str]]:
    """The file may be closed as soon as this returns."""
    content = file.read(_LARGEST_IN_MEMORY)
    if len(content) < _LARGEST_IN_MEMORY:
        return _threads.submit(store_original, project, io.BytesIO(content))
    file.seek(0)
    wait([storing := _threads.submit(store_original, project, file)])
    return storing


def store_original(project: Project, file: IO[bytes]) -> tuple[str, str]:
    """Returns the hash and the name in the storage."""
    sha256 = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    name = f"{project.folder}/originals/{sha256[:2]}/{sha256}"
    size = file.seek(0, 2)
    if default_storage.exists(name) and default_storage.size(name) == size:
        return sha256, name
    file.seek(0)
    return sha256, default_storage.save(name, File(file, name))


@contextmanager
def on_this_machine(original: str) -> Iterator[Path]:
    """A path to the file, for programs that need one."""
    if not default_storage.exists(original):
        raise Refusal(ORIGINAL_GONE)
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(original))
        return
    with NamedTemporaryFile(prefix="annexa-") as copy:
        with default_storage.open(original) as stored:
            shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)
