"""Finds the work that a crash left behind, and tells whether anyone is there to do it."""

import os
import socket
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annexa.jobs import dispatch
from annexa.models import Job, Worker
from annexa.running import record_failure

SILENCE_MEANS_DEAD = timedelta(seconds=30)
REMIND_AFTER = timedelta(seconds=60)


def recover_jobs() -> None:
    now = timezone.now()
    for job in Job.objects.filter(state=Job.State.RUNNING):
        silent = job.heartbeat is None or now - job.heartbeat > SILENCE_MEANS_DEAD
        if silent or (job.host == socket.gethostname() and not _is_alive(job.process)):
            record_failure(job, "Its process died, perhaps for want of memory.")
    # Claiming is atomic, so a reminder too many does no harm.
    forgotten = Q(dispatched=None) | Q(dispatched__lt=now - REMIND_AFTER)
    for job in Job.objects.filter(forgotten, state=Job.State.QUEUED, due__lte=now).order_by("pk"):
        dispatch(job)


def hand_back_jobs(process_groups: Iterable[int]) -> None:
    """Before an orderly stop, so that it does not count against the jobs that it interrupts."""
    groups = set(process_groups)
    for job in Job.objects.filter(state=Job.State.RUNNING, host=socket.gethostname()):
        if _is_alive(job.process) and os.getpgid(job.process) in groups:
            Job.objects.filter(pk=job.pk, state=Job.State.RUNNING).update(state=Job.State.QUEUED, dispatched=None)


def note_workers(queues: Iterable[str]) -> None:
    seen = [Worker(host=socket.gethostname(), queue=queue, seen=timezone.now()) for queue in queues]
    Worker.objects.bulk_create(seen, update_conflicts=True, unique_fields=["host", "queue"], update_fields=["seen"])


def forget_workers(queues: Iterable[str]) -> None:
    Worker.objects.filter(host=socket.gethostname(), queue__in=list(queues)).delete()


def unserved(queues: Iterable[str]) -> list[str]:
    alive = Worker.objects.filter(seen__gte=timezone.now() - SILENCE_MEANS_DEAD).values_list("queue", flat=True)
    return sorted(set(queues) - set(alive))


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True
