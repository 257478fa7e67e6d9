"""Queues, cancels and retries background work."""

from datetime import timedelta
from typing import Any, Literal

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annexa.errors import Conflict
from annexa.models import Job, Project

Queue = Literal["quick", "selection", "long", "reading"]


def enqueue(
    project: Project, function: str, title: str, *, queue: Queue = "long", delay: float = 0, **arguments: Any
) -> Job:
    """Have a worker call `function(project, progress, **arguments)`, which may return a JSON result.

    Call it inside the transaction that makes the work necessary. A job that is already waiting is not queued twice.
    """
    with transaction.atomic():
        # The lock keeps the job from starting before the change commits. Waiting for it could deadlock two people's
        # transactions, whereas a job too many does no harm.
        waiting = project.jobs.select_for_update(skip_locked=True).filter(function=function, state=Job.State.QUEUED)
        for job in waiting:
            if job.arguments == arguments:
                return job
        due = timezone.now() + timedelta(seconds=delay)
        job = project.jobs.create(function=function, title=title, queue=queue, arguments=arguments, due=due)
        dispatch(job)
        return job


def dispatch(job: Job) -> None:
    """Tell the workers, once the transaction is through. If that fails, `annexa.recovery` tells them later."""

    def send() -> None:
        from annexa.tasks import run

        now = timezone.now()
        if settings.REDIS_URL and job.due > now:
            # `annexa.recovery` sends it when it is due. RQ's own scheduler dies when Redis restarts.
            Job.objects.filter(pk=job.pk).update(dispatched=None)
            return
        # The database's queue serves every dated task before any undated one, so there all get a date.
        run_after = None if settings.REDIS_URL else job.due
        with transaction.atomic():
            Job.objects.filter(pk=job.pk).update(dispatched=now)
            run.using(queue_name=job.queue, run_after=run_after).enqueue(job.pk)

    transaction.on_commit(send, robust=True)


@transaction.atomic
def hurry_jobs(project: Project) -> None:
    """End the delays of waiting jobs, so that whatever is queued next comes after them."""
    now = timezone.now()
    for job in project.jobs.select_for_update().filter(state=Job.State.QUEUED, due__gt=now).order_by("due"):
        job.due = now
        job.save(update_fields=["due"])
        dispatch(job)


def cancel_job(job: Job) -> None:
    """A running job stops at its next progress report, and a failed one is dismissed."""
    # Several machines may share one reading.
    chosen = job.twins() if job.queue == "reading" and job.active else Job.objects.filter(pk=job.pk)
    unsettled = chosen.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING, Job.State.FAILED])
    if not unsettled.update(state=Job.State.CANCELLED, ended=timezone.now()):
        raise Conflict("That job has ended already.")


@transaction.atomic
def retry_job(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not stopped.update(state=Job.State.QUEUED, failures=0, error="", ended=None, due=timezone.now()):
        raise Conflict("Only a failed or cancelled job can be tried again.")
    job.refresh_from_db()
    dispatch(job)


def documents_changed(project: Project) -> Job:
    """Documents were read, read again, deleted, or had a page's kind changed."""
    return enqueue(project, "labeling.workflow.follow_documents", "Clustering")


def clusters_changed(project: Project) -> Job:
    """Documents moved between clusters or sub-clusters."""
    return enqueue(project, "labeling.workflow.follow_clusters", "Updating the queue and the labels", delay=2)
