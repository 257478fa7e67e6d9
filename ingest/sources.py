"""Finds the files in what users bring: files, folders and ZIPs."""

import lzma
import os
import re
import shutil
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from annexa.errors import Refusal
from ingest.readers.settings import IMAGE_SIGNATURES, MAX_FILE_BYTES, SUFFIXES

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
# What lies beside filings and cannot be one. Anything else is refused, so that no filing goes missing unnoticed.
NOTE_SUFFIXES = (".txt", ".md", ".json", ".jsonl", ".yaml", ".yml", ".log", ".ini", ".url", ".lnk", ".md5", ".sha256")
MAX_UNPACKED_BYTES = 100 * 10**9
MAX_ZIP_ENTRIES = 500_000
# Filings hardly compress, so a ZIP that swells more than this beyond its first gigabyte holds something else.
MAX_SWELLING = 100
MAX_ZIP_DEPTH = 3
MAX_NAME_LENGTH = 500

_ALWAYS_UNPACKED_BYTES = 10**9
_IN_MEMORY_BYTES = 32 * 2**20
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin"}
_OTHER_ARCHIVES = (".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class FilingFile:
    name: str
    file: IO[bytes]  # open until the next file is asked for


@dataclass(frozen=True)
class TableFile:
    name: str
    file: IO[bytes]


@dataclass(frozen=True)
class OpenedZip:
    name: str


@dataclass(frozen=True)
class IgnoredFile:
    name: str


@dataclass(frozen=True)
class RefusedFile:
    name: str
    reason: str


Found = FilingFile | TableFile | OpenedZip | IgnoredFile | RefusedFile


@dataclass
class _Allowance:
    """What a ZIP and those inside it may still unpack to."""

    bytes: int
    entries: int = MAX_ZIP_ENTRIES


def clean_name(name: str) -> str:
    """One spelling on every system: forward slashes, composed accents and nothing unprintable."""
    # A name from an older Linux or Windows disk is not UTF-8, and reaches Python with its bytes escaped.
    name = re.sub("[\udc80-\udcff]+", lambda escaped: os.fsencode(escaped[0]).decode("cp1252", "replace"), name)
    name = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "", unicodedata.normalize("NFC", name))
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    return "/".join(parts)[-MAX_NAME_LENGTH:] or "unnamed"


def is_litter(name: str) -> bool:
    """Whether a system or an office program left the file there."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in (".", "..")]
    return any(part.startswith((".", "~$")) or part.lower() in _LITTER for part in parts)


def files_at(paths: Iterable[Path], *, leave_out: Path | None = None) -> Iterator[Found]:
    for path in paths:
        if path.is_dir():
            yield from _files_below(path, "", {leave_out} if leave_out else set())
        else:
            yield from _files_on_disk(path, path.name, by_itself=True)


def files_uploaded(files: Sequence[Any], names: Sequence[str] = ()) -> Iterator[Found]:
    """An upload keeps only a file's own name, so paths below a folder are given beside the files."""
    if not files:
        raise Refusal("No file was sent.")
    if names and len(names) != len(files):
        raise Refusal("Give one name for each file, or none.")
    for name, file in zip(names or [file.name for file in files], files, strict=True):
        if not is_litter(name):
            yield from _files_in(name, file.file, by_itself=len(files) == 1 and "/" not in name)


def _files_below(folder: Path, prefix: str, seen: set[Path]) -> Iterator[Found]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    try:
        names = sorted(path.name for path in folder.iterdir())
    except OSError as error:
        yield RefusedFile(clean_name(prefix or folder.name), f"The folder cannot be opened: {error.strerror}.")
        return
    for name in names:
        if is_litter(name):
            continue
        if (folder / name).is_dir():
            yield from _files_below(folder / name, f"{prefix}{name}/", seen)
        else:
            yield from _files_on_disk(folder / name, prefix + name)


def _files_on_disk(path: Path, name: str, by_itself: bool = False) -> Iterator[Found]:
    try:
        if not path.is_file():
            yield RefusedFile(clean_name(name), "This is a broken link or a special file.")
            return
        file = path.open("rb")
    except OSError as error:
        yield RefusedFile(clean_name(name), f"The file cannot be opened: {error.strerror}.")
        return
    with file:
        yield from _files_in(name, file, by_itself=by_itself)


def _files_in(
    name: str, file: IO[bytes], allowance: _Allowance | None = None, depth: int = 0, *, by_itself: bool = False
) -> Iterator[Found]:
    """The file itself or, for a ZIP, what it holds. `name` is its path below the folder that was given."""
    name = clean_name(name)
    suffix = PurePosixPath(name).suffix.lower()
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(8)
    file.seek(0)
    # Only at the very start: an archive of several filings shows the first one's signature a little further on.
    is_filing = head.startswith((b"%PDF-", *IMAGE_SIGNATURES))
    if suffix in NOTE_SUFFIXES and not by_itself and not is_filing:
        yield IgnoredFile(name)
    elif not size:
        yield RefusedFile(name, "The file is empty.")
    elif suffix == ".zip" and not is_filing:
        limit = min(MAX_UNPACKED_BYTES, _ALWAYS_UNPACKED_BYTES + MAX_SWELLING * size)
        yield from _files_in_zip(name, file, allowance or _Allowance(limit), depth)
    elif size > MAX_FILE_BYTES:
        yield _too_large(name, size)
    elif is_filing or suffix in SUFFIXES:
        yield FilingFile(name, file)
    elif suffix in TABLE_SUFFIXES:
        yield TableFile(name, file)
    elif suffix in _OTHER_ARCHIVES or (not suffix and head.startswith(b"PK")):
        yield RefusedFile(name, "Only archives that are named .zip are opened. Unpack this one first.")
    else:
        yield RefusedFile(name, "This is not a PDF, TIFF, PNG or JPEG file, a ZIP of those, or a metadata table.")


def _too_large(name: str, size: int) -> RefusedFile:
    return RefusedFile(name, f"The file has {size / 2**20:,.0f} MB, and the limit is {MAX_FILE_BYTES / 2**20:,.0f} MB.")


def _files_in_zip(name: str, file: IO[bytes], allowance: _Allowance, depth: int) -> Iterator[Found]:
    if depth >= MAX_ZIP_DEPTH:
        yield RefusedFile(name, f"ZIPs are opened {MAX_ZIP_DEPTH} deep at most. Unpack this one first.")
        return
    try:
        archive = zipfile.ZipFile(file)
    except (*_ZIP_FAULTS, NotImplementedError):
        yield RefusedFile(name, "The ZIP is damaged or incomplete. Download or pack it again.")
        return
    paths = {entry: _path(entry) for entry in archive.infolist()}
    entries = {entry: path for entry, path in paths.items() if not (path.endswith(("/", "\\")) or is_litter(path))}
    # Python never unpacks more of an entry than it declares.
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > allowance.bytes or len(entries) > allowance.entries:
        held = f"{len(entries):,} files of {unpacked / 10**9:,.1f} GB"
        limit = f"{allowance.entries:,} files and {allowance.bytes / 10**9:,.1f} GB"
        yield RefusedFile(name, f"The ZIP unpacks to {held}, and its limit is {limit}. Split it, or give its folder.")
        return
    if not entries:
        yield RefusedFile(name, "The ZIP is empty.")
        return
    allowance.bytes -= unpacked
    allowance.entries -= len(entries)
    yield OpenedZip(name)
    # A ZIP that was given by itself adds nothing to the names; one inside a folder counts as a folder.
    prefix = f"{name}/" if depth or "/" in name else ""
    for entry, path in sorted(entries.items(), key=lambda item: item[1]):
        yield from _files_in_entry(clean_name(prefix + path), archive, entry, allowance, depth + 1)


def _path(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_FLAG:
        return entry.filename
    # Without the flag, macOS and Linux still write UTF-8, and Windows in western Europe writes code page 850.
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeDecodeError:
        return entry.filename.encode("cp437").decode("cp850")
    except UnicodeEncodeError:  # from the extra field for Unicode names
        return entry.filename


def _files_in_entry(
    name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, allowance: _Allowance, depth: int
) -> Iterator[Found]:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        yield RefusedFile(name, "The ZIP protects this file with a password. Unpack it first.")
        return
    if entry.file_size > MAX_FILE_BYTES and not name.lower().endswith(".zip"):
        yield _too_large(name, entry.file_size)
        return
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        try:
            with archive.open(entry) as packed:
                shutil.copyfileobj(packed, copy)
        except NotImplementedError:
            yield RefusedFile(name, "The ZIP packs this file by a method that Annexa lacks. Unpack it first.")
        except _ZIP_FAULTS as error:
            yield RefusedFile(name, f"The file cannot be unpacked from its ZIP: {error}.")
        else:
            yield from _files_in(name, copy, allowance, depth)
