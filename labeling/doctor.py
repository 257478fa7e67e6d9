"""Checks an installation: its programs, its database, and its files against the database."""

import hashlib
import shutil
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from annexa.backups import is_kept
from annexa.models import Job, Project
from annexa.progress import Progress
from annexa.storage import files_below
from ingest.models import Document, StoredReading
from ingest.readers.settings import ReadingSettings
from ingest.readers.tools import missing_tools

LITTLE_SPACE_BYTES = 10**9


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # worth knowing, but nothing is lost or broken


def examine(progress: Progress) -> Findings:
    projects = list(Project.objects.all())
    chosen = [project.settings_for(ReadingSettings) for project in projects] or [ReadingSettings()]
    found = Findings(list(missing_tools(sorted({code for reading in chosen for code in reading.languages}))))
    found.problems += _database_faults()
    used: set[str] = set()
    for project in projects:
        found.problems += _damaged_readings(project, progress)
        found.problems += _damaged_files(project, used, progress)
        for job in project.jobs.filter(state=Job.State.FAILED):
            found.notes.append(f"{project}: the job '{job.title}' failed: {job.error}")
    for name in files_below(default_storage, "projects"):
        if name not in used and is_kept(name):
            found.notes.append(f"Nothing refers to the stored file {name}; unless a job is writing it, it can go.")
    if (free := shutil.disk_usage(settings.HOME).free) < LITTLE_SPACE_BYTES:
        found.notes.append(f"Only {free // 10**6} MB are free in {settings.HOME}.")
    return found


def _database_faults() -> Iterator[str]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for (line,) in cursor.execute("PRAGMA quick_check").fetchall():
                if line != "ok":
                    yield f"The database is damaged ({line}). Restore a backup."


def _damaged_readings(project: Project, progress: Progress) -> Iterator[str]:
    readings = StoredReading.objects.filter(document__project=project)
    total = readings.count()
    for done, (name, packed) in enumerate(readings.values_list("document__name", "packed").iterator(200)):
        progress(done, total, "Checking readings")
        try:
            zlib.decompress(packed)
        except zlib.error:
            yield f"{project}: the tokens of {name} are damaged. Restore a backup."


def _damaged_files(project: Project, used: set[str], progress: Progress) -> Iterator[str]:
    documents = list(
        Document.objects.filter(project=project).exclude(original="").values_list("name", "original", "sha256")
    )
    for done, (name, original, sha256) in enumerate(documents):
        progress(done, len(documents), "Checking files")
        if original in used:
            continue
        used.add(original)
        try:
            with default_storage.open(original) as file:
                digest = hashlib.file_digest(file, "sha256")
        except FileNotFoundError:
            yield f"{project}: the original of {name} is missing. Add the file again."
        else:
            if digest.hexdigest() != sha256:
                yield f"{project}: the original of {name} is damaged. Delete {original} and add the file again."
    for transfer in [*project.exports.exclude(file=""), *project.imports.exclude(file="")]:
        used.add(transfer.file)
        if not transfer.active and not default_storage.exists(transfer.file):
            yield f"{project}: the file of {transfer.name} is missing."
