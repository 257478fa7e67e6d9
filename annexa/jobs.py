"""Queues background work."""

from datetime import timedelta
from typing import Any, Literal

from django.db import transaction
from django.utils import timezone

from annexa.models import Job, Project

Queue = Literal["quick", "long", "reading"]


def enqueue(
    project: Project, function: str, title: str, *, queue: Queue = "long", delay: float = 0, **arguments: Any
) -> Job:
    """Have a worker call `function(project, progress, **arguments)`, which may return a JSON result.

    Call it inside the transaction that makes the work necessary. A job that is already waiting is not queued twice.
    """
    with transaction.atomic():
        waiting = project.jobs.select_for_update().filter(function=function, state=Job.State.QUEUED)
        for job in waiting:
            if job.arguments == arguments:
                return job
        due = timezone.now() + timedelta(seconds=delay)
        return project.jobs.create(function=function, title=title, queue=queue, arguments=arguments, due=due)


def documents_changed(project: Project) -> Job:
    """Documents were read, read again, deleted, or had a page's kind changed."""
    return enqueue(project, "labeling.workflow.follow_documents", "Clustering")


def clusters_changed(project: Project) -> Job:
    """Documents moved between clusters or sub-clusters."""
    return enqueue(project, "labeling.workflow.follow_clusters", "Updating the queue and the labels", delay=2)
