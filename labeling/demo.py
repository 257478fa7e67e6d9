"""A project of invented filings, taken through every stage up to its first labelled document."""

import io
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from django.db import transaction

from annexa.errors import Refusal
from annexa.models import Job, Project
from annexa.progress import Progress
from clustering.runs import cluster_project
from ingest.demo.filings import write_filings
from ingest.demo.register import DEMO
from ingest.intake import take_in
from ingest.sources import files_at
from ingest.waiting import read_waiting
from labeling.export.importing.loading import import_labels
from labeling.selection.queue import select_documents
from labeling.workflow import follow_clusters

NAME = "demo"


@dataclass(frozen=True)
class DemoState:
    started: bool = False
    ready: bool = False


def demo_project(progress: Progress) -> Project:
    """Each step can be repeated, so an interrupted demo is completed by the next, and a complete one is left alone."""
    with transaction.atomic():
        project, created = Project.objects.get_or_create(name=NAME)
        if created:
            project.store_settings(DemoState(started=True))
    state = project.settings_for(DemoState)
    if not state.started:
        raise Refusal(f"You have a project of your own called '{NAME}'. Rename it, or use another ANNEXA_HOME.")
    if not state.ready:
        with TemporaryDirectory() as folder:
            _fill(project, Path(folder), progress)
        project.store_settings(DemoState(started=True, ready=True))
    return project


def _fill(project: Project, folder: Path, progress: Progress) -> None:
    write_filings(DEMO, folder, progress)
    take_in(project, files_at([folder / "documents", folder / "metadata.csv"]), progress, queue=False)
    read_waiting(project, progress)
    cluster_project(project, progress)
    if not project.entity_types.exists():
        first = project.documents.get(pk=select_documents(project, progress, 1).document_ids[0])
        answers = (folder / "gold.jsonl").read_bytes().splitlines()
        answer = next(line for line in answers if orjson.loads(line)["document"] == first.name)
        import_labels(project, progress, io.BytesIO(answer))
    follow_clusters(project, progress)
    # The steps queued their sequels, which have just been done here.
    project.jobs.filter(state=Job.State.QUEUED).delete()
