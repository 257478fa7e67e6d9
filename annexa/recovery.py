"""Finds the work that a crash left behind, and tells whether anyone is there to do it."""

import os
import socket
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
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
    return sorted(set(queues) - set(_living_workers().values_list("queue", flat=True)))


def has_idle_machine(queue: str) -> bool:
    """Whether a further job on this queue would start at once, on a machine that runs none of them."""
    jobs = Job.objects.filter(queue=queue)
    idle = _living_workers().filter(queue=queue).exclude(host__in=jobs.filter(state=Job.State.RUNNING).values("host"))
    return idle.count() > jobs.filter(state=Job.State.QUEUED).count()


def task_queue_answers() -> bool:
    if not settings.REDIS_URL:
        return True
    from redis import Redis, RedisError

    try:
        with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2) as server:
            return bool(server.ping())
    except RedisError:
        return False


def _living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=timezone.now() - SILENCE_MEANS_DEAD)


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True
