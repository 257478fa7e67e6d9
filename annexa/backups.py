"""One ZIP file that holds a whole installation: the database, the stored files and the secret key."""

import json
import shutil
import zipfile
from collections.abc import Collection
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection

from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress
from annexa.snapshots import dump_database, load_database
from annexa.storage import UNFINISHED_SUFFIX, files_below
from annexa.upgrade import prepare_database

MANIFEST = "annexa-backup.json"
# Below a project's folder: page images, which are drawn again on demand.
CACHE_FOLDER = "pages"


def back_up(target: Path, progress: Progress) -> int:
    """Returns the number of stored files. The backup appears whole or not at all."""
    if target.exists():
        raise Refusal(f"{target} exists already. Give the name of a new file.")
    if not target.parent.is_dir():
        raise Refusal(f"There is no folder {target.parent}.")
    with TemporaryDirectory(UNFINISHED_SUFFIX, dir=target.parent) as folder:
        draft, database = Path(folder, "backup"), Path(folder, "database")
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            # Stored files never change. Copying before the snapshot keeps those that are deleted soon after it, and
            # copying again after it adds those that came meanwhile.
            copied = _copy_files(archive, (), progress)
            progress(0, 0, "Copying the database")
            dump_database(database)
            copied |= _copy_files(archive, copied, progress)
            archive.write(database, "database", zipfile.ZIP_DEFLATED, compresslevel=1)
            manifest = {"version": version("annexa"), "database": connection.vendor, "secret_key": settings.SECRET_KEY}
            archive.writestr(MANIFEST, json.dumps(manifest))
        draft.chmod(0o600)
        draft.replace(target)
    return len(copied)


def restore(source: Path, progress: Progress) -> int:
    """The database goes in last, so a restore that is interrupted can simply be run again."""
    if Project.objects.exists() or User.objects.exists():
        raise Refusal("This installation holds data. Restore into an empty ANNEXA_HOME, or an empty database.")
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["database"] != connection.vendor:
                raise Refusal(f"This is a backup of a {manifest['database']} database; yours is {connection.vendor}.")
            names = [name for name in archive.namelist() if name.startswith("projects/")]
            for done, name in enumerate(names):
                progress(done, len(names), "Restoring files")
                with archive.open(name) as file:
                    default_storage.save(name, File(file))
            with TemporaryDirectory(dir=settings.HOME) as folder:
                load_database(Path(archive.extract("database", folder)))
    except (zipfile.BadZipFile, KeyError) as error:
        raise Refusal(f"{source} is damaged, or is not a backup of Annexa: {error}") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise Refusal(f"Cannot read {error.filename}: {error.strerror}.") from error
    (settings.HOME / "secret-key").write_text(manifest["secret_key"])
    prepare_database()
    return len(names)


def is_kept(name: str) -> bool:
    """Whether a stored file is worth a backup."""
    return PurePosixPath(name).parts[2:3] != (CACHE_FOLDER,) and not name.endswith(UNFINISHED_SUFFIX)


def _copy_files(archive: zipfile.ZipFile, copied: Collection[str], progress: Progress) -> set[str]:
    names = [name for name in files_below(default_storage, "projects") if is_kept(name) and name not in copied]
    found = set()
    for done, name in enumerate(names):
        progress(done, len(names), "Copying files")
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as file,
            archive.open(name, "w", force_zip64=True) as entry,
        ):
            shutil.copyfileobj(file, entry)
            found.add(name)
    return found
