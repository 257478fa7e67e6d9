"""Exports and imports that people start in the browser or through the API, and the jobs that carry them out."""

from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse
from django.utils.text import slugify

from annexa.errors import Refusal
from annexa.jobs import Queue, cancel_job, enqueue, hurry_jobs
from annexa.models import Project
from annexa.progress import Progress
from labeling.export.collecting import chosen_documents, chosen_types
from labeling.export.importing.loading import import_labels
from labeling.export.importing.records import refuse_oversize
from labeling.export.options import ExportOptions
from labeling.export.runs import export_project
from labeling.models import Export, Import

# A report names this many refusals and notes, and counts the rest.
MOST_ROWS_KEPT = 1000


def start_export(project: Project, user: User | None, options: ExportOptions) -> Export:
    chosen_types(project, options)
    if not chosen_documents(project, options).exists():
        raise Refusal("No document that has been read passes the filters.")
    with transaction.atomic():
        hurry_jobs(project)
        export = project.exports.create(user=user, options=asdict(options))
        suffix = options.kind.suffixes[0] if options.kind.one_file else ".zip"
        export.name = f"{slugify(project.name) or 'annexa'}-{options.format}-{export.pk}{suffix}"
        title = f"Exporting {options.kind.title}"
        # Rendering pages can take hours, for which clustering and propagation should not wait.
        queue: Queue = "reading" if options.kind.with_images else "long"
        export.job = enqueue(project, f"{__name__}.run_export", title, queue=queue, export_id=export.pk)
        export.save()
    return export


def run_export(project: Project, progress: Progress, export_id: int) -> dict[str, Any]:
    export = project.exports.filter(pk=export_id, report__isnull=True).first()
    if export:
        # A fixed place, so that the next attempt writes over what a killed one left.
        path = settings.HOME / "scratch" / export.name
        try:
            report = export_project(project, progress, ExportOptions(**export.options), path)
            progress(0, 0, "Storing the file")
            with path.open("rb") as file:
                stored = default_storage.save(f"{project.folder}/exports/{export_id}{path.suffix}", File(file))
            if not project.exports.filter(pk=export_id).update(file=stored, size=path.stat().st_size, report=report):
                default_storage.delete(stored)
        finally:
            for written in path.parent.glob(f"{export.name}*"):
                written.unlink()
    return {"export": export_id}


def download_response(export: Export) -> FileResponse:
    if not export.file:
        raise Refusal("This export has not been written yet.")
    if not default_storage.exists(export.file):
        raise Refusal("The file of this export is gone. Export again.")
    return FileResponse(default_storage.open(export.file), as_attachment=True, filename=export.name)


def delete_export(export: Export) -> None:
    with transaction.atomic():
        stored = Export.objects.select_for_update().filter(pk=export.pk).first()
        if not stored:
            return
        if stored.job and stored.job.active:
            cancel_job(stored.job)
        stored.delete()
    if stored.file:
        default_storage.delete(stored.file)


def start_import(project: Project, user: User | None, file: File, replace: bool = False) -> Import:
    refuse_oversize(file.size)
    stored = default_storage.save(f"{project.folder}/imports/{uuid4().hex}", file)
    with transaction.atomic():
        labels = project.imports.create(user=user, file=stored, name=(file.name or "")[:255], replace=replace)
        labels.job = enqueue(project, f"{__name__}.run_import", "Importing labels", import_id=labels.pk)
        labels.save()
    return labels


def run_import(project: Project, progress: Progress, import_id: int) -> dict[str, Any]:
    labels = project.imports.get(pk=import_id)
    if labels.report is None:
        with default_storage.open(labels.file) as file:
            report = import_labels(project, progress, file, labels.user, labels.replace)
        for key in ("refused", "notes"):
            report |= {f"{key}_count": len(report[key]), key: report[key][:MOST_ROWS_KEPT]}
        project.imports.filter(pk=import_id).update(report=report, file="")
        default_storage.delete(labels.file)
    return {"import": import_id}
