"""Sequences the stages: what has to follow each kind of change."""

from annexa.jobs import enqueue
from annexa.models import Job, Project
from annexa.progress import Progress
from ingest.models import Document

FULL_PASS_DELAY_SECONDS = 20


def labels_changed(document: Document) -> Job:
    """People's work on a document changed in a way that its siblings can learn from.

    Returns the job that updates its cluster, whose result holds `reached`: the documents labelled from this one.
    """
    project = document.project
    function = "labeling.propagation.runs.propagate_from"
    job = enqueue(project, function, "Propagating labels", queue="quick", document_id=document.pk)
    sources_changed(project)
    return job


def queue_changed(project: Project) -> Job:
    """A document was finished, skipped, reopened or pinned."""
    return enqueue(project, "labeling.selection.queue.refresh_queue", "Choosing documents to label", delay=1)


def sources_changed(project: Project) -> Job:
    """Labels, entity types or propagation's settings changed, anywhere in the project."""
    function = "labeling.propagation.runs.propagate_project"
    return enqueue(project, function, "Propagating across the project", delay=FULL_PASS_DELAY_SECONDS)


def follow_documents(project: Project, progress: Progress) -> None:
    from clustering.runs import cluster_project
    from labeling.annotation.carry_over import carry_labels_over

    carry_labels_over(project)
    cluster_project(project, progress)
    follow_clusters(project, progress)


def follow_clusters(project: Project, progress: Progress) -> None:
    from labeling.propagation.runs import propagate_project
    from labeling.selection.queue import refresh_queue

    refresh_queue(project, progress)
    propagate_project(project, progress)
