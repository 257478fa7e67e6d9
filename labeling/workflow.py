"""Sequences the stages: what has to follow each kind of change, and what a project needs next."""

from dataclasses import dataclass

from django.db import transaction

from annexa.jobs import documents_changed, enqueue
from annexa.models import Job, Project, Role
from annexa.progress import Progress
from ingest.models import Document
from labeling.overview.counts import Counts
from labeling.propagation.settings import PropagationSettings
from labeling.selection.settings import SelectionSettings

FULL_PASS_DELAY_SECONDS = 20
# Review is the better use of people's time once a document adds less coverage than this, and than its own share.
LEAST_WORTHWHILE_GAIN = 0.002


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
    function = "labeling.selection.queue.refresh_queue"
    return enqueue(project, function, "Choosing documents to label", queue="selection", delay=1)


def sources_changed(project: Project) -> Job:
    """Labels, entity types or propagation's settings changed, anywhere in the project."""
    function = "labeling.propagation.runs.propagate_project"
    return enqueue(project, function, "Propagating across the project", delay=FULL_PASS_DELAY_SECONDS)


@transaction.atomic
def change_settings(project: Project, settings: object) -> None:
    """Stores one stage's settings, and queues what depends on them."""
    project.store_settings(settings)
    if isinstance(settings, SelectionSettings):
        queue_changed(project)
    elif isinstance(settings, PropagationSettings):
        sources_changed(project)


def resume(project: Project) -> Job:
    """Take up what commands or cancelled jobs left undone."""
    from ingest.intake import queue_reading

    return queue_reading(project) if project.documents.waiting().exists() else documents_changed(project)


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


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    reason: str
    command: str
    # The page on which it is done, and who may do it. A step without a page is the machine's.
    page: str = ""
    button: str = ""
    role: Role = Role.ANNOTATOR


def next_step(counts: Counts) -> Step:
    if not counts.documents and not counts.waiting:
        reason = "PDFs or scans, in folders or ZIPs. Annexa reads and clusters them, and picks the ones to label."
        if counts.refused:
            reason = "None of the files so far could be read. The upload page gives the cause for each."
        return Step(
            "ingest", "Add your filings", reason, "annexa ingest PATH", "upload", "Upload filings", Role.MANAGER
        )
    if not counts.entity_types:
        reason = "Name the kinds of entity that you want to extract, or start from the usual ones."
        command = "annexa serve" if counts.queued else "annexa cluster" if counts.unclustered else "annexa select"
        return Step("types", "Say what to label", reason, command, "entity-types", "Define entity types", Role.MANAGER)
    if not counts.documents:
        return Step("read", "Reading the filings", "Labeling can start once the first are read.", "annexa ingest PATH")
    if counts.unclustered == counts.documents:
        return Step("cluster", "Clustering the filings", "They are grouped by template and author.", "annexa cluster")
    if counts.finished and not counts.propagation_has_run and counts.finished < counts.documents:
        reason = "The finished documents label the others. Meanwhile, each further one that you label adds to them."
        return Step("propagate", "Labels are on their way", reason, "annexa propagate", "label-next", "Label the next")
    worthwhile = counts.next_gain >= min(LEAST_WORTHWHILE_GAIN, 1 / counts.documents)
    if counts.finished < counts.documents and (not counts.finished or worthwhile):
        title = "Label the next document" if counts.finished else "Label the first document"
        reason = "It is the one whose labels will reach the most other filings."
        command = "annexa serve" if counts.queued else "annexa select"
        return Step("label", title, reason, command, "label-next", "Start labeling")
    if counts.suggested:
        reason = "More labeling would add little. Suggestions are exported only once someone accepts them."
        return Step(
            "review", "Review the suggestions", reason, "annexa serve", "review", "Review values", Role.REVIEWER
        )
    reason = "More labeling would add little, and no suggestion is waiting."
    command = "annexa export --format jsonl --output labels.jsonl"
    return Step("export", "Export the training data", reason, command, "exports", "Export", Role.MANAGER)
