"""Runs a job: claims it, shows that it is alive, and records how it ended."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annexa.errors import Refusal, out_of_space
from annexa.jobs import dispatch
from annexa.models import Job, Project
from annexa.progress import Cancelled, Progress

log = logging.getLogger(__name__)

MOST_FAILURES = 3
HEARTBEAT_SECONDS = 1.0


def run_in_turn(job_id: int) -> None:
    """Long jobs that were due earlier go first, in whatever order the task queue hands them out."""
    if job := Job.objects.filter(pk=job_id, queue="long", state=Job.State.QUEUED).first():
        earlier = job.project.jobs.filter(queue="long", state=Job.State.QUEUED, due__lt=min(job.due, timezone.now()))
        for other in earlier.order_by("due", "pk").values_list("pk", flat=True):
            run_job(other)
    run_job(job_id)


def run_job(job_id: int) -> None:
    job = _claim(job_id)
    if job is None:
        return
    try:
        with _heartbeat(job) as progress:
            result = import_string(job.function)(job.project, progress, **job.arguments)
    except Cancelled:
        pass
    except Exception as error:
        if refusal := out_of_space(error) or (error if isinstance(error, Refusal) else None):
            _end(job, state=Job.State.FAILED, error=str(refusal))
        else:
            log.exception("Job %s (%s) failed", job.pk, job.function)
            record_failure(job, f"{type(error).__name__}: {error}", pause_seconds=2 * 5**job.failures)
    else:
        _succeed(job, result)


@contextmanager
def as_job(project: Project, function: str, title: str, queue: str, shown: Progress) -> Iterator[Progress]:
    """For a command that does a job's work itself: people see it in the browser, and a worker takes over if it dies."""
    job = project.jobs.create(function=function, title=title, queue=queue, attempts=1, **_running_here())
    try:
        with _heartbeat(job) as reported:

            def progress(done: int, total: int, stage: str = "") -> None:
                shown(done, total, stage)
                reported(done, total, stage)

            yield progress
    except BaseException:
        # The person at the terminal has seen why.
        with suppress(DatabaseError):
            _end(job, state=Job.State.CANCELLED)
        raise
    _succeed(job, None)


@transaction.atomic
def record_failure(job: Job, cause: str, pause_seconds: float = 0) -> None:
    failures = job.failures + 1
    if failures >= MOST_FAILURES:
        _end(job, state=Job.State.FAILED, error=cause, failures=failures)
        return
    job.due = timezone.now() + timedelta(seconds=pause_seconds)
    if _this_run(job).update(state=Job.State.QUEUED, error=cause, failures=failures, due=job.due):
        dispatch(job)


def _running_here() -> dict[str, Any]:
    return {
        "state": Job.State.RUNNING,
        "host": socket.gethostname(),
        "process": os.getpid(),
        "heartbeat": timezone.now(),
    }


def _this_run(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempts=job.attempts, state=Job.State.RUNNING)


def _end(job: Job, **outcome: Any) -> bool:
    return bool(_this_run(job).update(ended=timezone.now(), **outcome))


def _succeed(job: Job, result: Any) -> None:
    if _end(job, state=Job.State.DONE, error="", result=result):
        # Earlier failures of the same work need nobody's attention any more.
        job.twins().filter(state=Job.State.FAILED).update(state=Job.State.CANCELLED)


@transaction.atomic
def _claim(job_id: int) -> Job | None:
    # Locking the project makes claims of its jobs take turns.
    project = Project.objects.select_for_update(no_key=True, of=["self"]).filter(jobs=job_id).first()
    job = Job.objects.select_for_update().filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None or project is None:
        return None
    # A project's long jobs build on each other's results, so they run one at a time however many workers there are.
    ahead = Q(state=Job.State.RUNNING)
    if not job.failures:
        # One that waits to be repeated has left its work half done, and keeps its turn.
        ahead |= Q(state=Job.State.QUEUED, failures__gt=0)
    if job.queue == "long" and project.jobs.filter(ahead, queue="long").exists():
        Job.objects.filter(pk=job.pk).update(dispatched=None)
        return None
    Job.objects.filter(pk=job.pk).update(attempts=job.attempts + 1, done=0, total=0, stage="", **_running_here())
    job.refresh_from_db()
    return job


@contextmanager
def _heartbeat(job: Job) -> Iterator[Progress]:
    """Progress is written by a thread with its own connection, so it costs the job nothing and escapes its snapshot."""
    latest: dict[str, Any] = {"stage": None}
    ended, cancelled = threading.Event(), threading.Event()

    def progress(done: int, total: int, stage: str = "") -> None:
        if cancelled.is_set():
            raise Cancelled
        started = latest["stage_started"] if stage == latest["stage"] else timezone.now()
        latest.update(done=done, total=total, stage=stage, stage_started=started)

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                if not _this_run(job).update(heartbeat=timezone.now(), **latest):
                    cancelled.set()
            except DatabaseError:
                connection.close()
        connection.close()

    progress(0, 0)
    # Another connection could not see a job that is not committed.
    if not connection.in_atomic_block:
        threading.Thread(target=beat, daemon=True).start()
    try:
        yield progress
    finally:
        ended.set()
