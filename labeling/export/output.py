"""Where an export's files go. They are written aside, and appear whole or not at all."""

import fcntl
import json
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from annexa.errors import Conflict, Refusal
from labeling.export.options import Format

REPORT = "report.json"
ALREADY_COMPRESSED = {".jpg", ".spacy", ".xlsx"}


@dataclass(frozen=True)
class Folder:
    """Names the files of an export: within a folder, or as one file with the others beside it."""

    path: Path
    single_file: str = ""

    def data_name(self, stem: str, suffix: str) -> str:
        return self.single_file or stem + suffix

    def extra_name(self, name: str) -> str:
        return f"{self.single_file}.{name.replace('/', '.')}" if self.single_file else name

    def new(self, name: str) -> Path:
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def files(self) -> list[str]:
        return sorted(path.relative_to(self.path).as_posix() for path in self.path.rglob("*") if path.is_file())


def is_single_file(output: Path, kind: Format) -> bool:
    suffix = output.suffix.lower()
    return suffix in kind.suffixes or (kind.one_file and suffix != ".zip" and not output.is_dir())


@contextmanager
def writing_to(output: Path, kind: Format) -> Iterator[Folder]:
    """The output is one file, a ZIP or a folder, as its name says. It is touched only if the block ends well."""
    output = output.resolve()
    single, zipped = is_single_file(output, kind), output.suffix.lower() == ".zip"
    try:
        _refuse_to_destroy(output, wants_folder=not single and not zipped)
        with _scratch_beside(output) as scratch:
            folder = Folder(scratch / "new", output.name if single else "")
            folder.path.mkdir()
            yield folder
            if zipped:
                _zip(folder, scratch / "new.zip")
                _replace(output, scratch / "new.zip", scratch)
            elif single:
                # The file itself comes last, so whoever sees it finds the rest.
                for path in sorted(folder.path.iterdir(), key=lambda path: path.name == output.name):
                    _replace(output.with_name(path.name), path, scratch)
            else:
                _refuse_to_destroy(output, wants_folder=True)
                _replace(output, folder.path, scratch)
    except OSError as error:
        raise Refusal(f"Cannot write {output}: {error.strerror or error}.") from error


def _refuse_to_destroy(output: Path, wants_folder: bool) -> None:
    if not output.exists():
        return
    if not output.is_dir():
        if wants_folder or not output.is_file():
            raise Refusal(f"{output} exists and is not {'a folder' if wants_folder else 'a plain file'}.")
        return
    if output == Path.cwd():
        raise Refusal("An export cannot take the place of the current folder. Name a folder inside it.")
    # A single file that outgrew one DocBin is a folder, with its report beside it.
    report = output / REPORT if wants_folder else output.with_name(f"{output.name}.{REPORT}")
    try:
        exported = set(json.loads(report.read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        exported = set()
    for path in output.rglob("*"):
        name = path.relative_to(report.parent).as_posix()
        if not path.is_dir() and not {name, name.partition("/")[0] + "/"} & exported:
            raise Refusal(f"{output} holds {path.name}, which is not from an export. Name a new or empty folder.")


@contextmanager
def _scratch_beside(output: Path) -> Iterator[Path]:
    """Its name is fixed, so that the next export clears away what a killed one left."""
    scratch = output.with_name(f".{output.name}.partial")
    scratch.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(scratch, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(f"Another export is writing {output}.") from None
        try:
            for left in scratch.iterdir():
                shutil.rmtree(left) if left.is_dir() else left.unlink()
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os.close(descriptor)


def _replace(target: Path, new: Path, scratch: Path) -> None:
    for path in new.rglob("*") if new.is_dir() else [new]:
        if path.is_file():
            with path.open("rb") as file:
                os.fsync(file.fileno())
    if target.is_dir() or (new.is_dir() and target.exists()):
        target.rename(scratch / f"old-{target.name}")
    new.replace(target)


def _zip(folder: Folder, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name in folder.files():
            method = zipfile.ZIP_STORED if Path(name).suffix in ALREADY_COMPRESSED else zipfile.ZIP_DEFLATED
            archive.write(folder.path / name, name, method, compresslevel=1)
