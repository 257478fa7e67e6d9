"""What Annexa needs of a storage beyond Django's API."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkstemp

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage

UNFINISHED_SUFFIX = ".unfinished"


class WholeFileStorage(FileSystemStorage):
    """Local files that behave like S3's objects: each appears whole or not at all, and replaces any of its name."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = mkstemp(UNFINISHED_SUFFIX, dir=target.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(handle)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
        return name


def files_below(storage: Storage, folder: str) -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in files:
        yield f"{folder}/{name}"
    for name in folders:
        yield from files_below(storage, f"{folder}/{name}")


def remove_folder(storage: Storage, folder: str) -> None:
    for name in files_below(storage, folder):
        storage.delete(name)
    if isinstance(storage, FileSystemStorage):
        shutil.rmtree(storage.path(folder), ignore_errors=True)
