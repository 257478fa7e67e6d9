import errno
import subprocess
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annexa import running
from annexa.errors import Refusal
from annexa.housekeeping import forget_old_records
from annexa.jobs import cancel_job, enqueue
from annexa.models import Job
from annexa.recovery import note_workers, recover_jobs
from annexa.running import run_job
from tests.installation import wait_for


def succeed(project, progress, value=None):
    return {"value": value}


def fail(project, progress, how):
    raise {"fault": KeyError("x"), "refusal": Refusal("Not so."), "disk": OSError(errno.ENOSPC, "No space")}[how]


def go_on_until_stopped(project, progress):
    wait_for(lambda: progress(3, 10, "Counting"), seconds=30)


def queue(project, function, **arguments):
    return enqueue(project, f"{__name__}.{function.__name__}", "A job", **arguments)


def after_running(job):
    run_job(job.pk)
    return Job.objects.get(pk=job.pk)


def test_a_waiting_job_is_not_queued_twice_and_runs_once(project):
    job = queue(project, succeed, value=1)
    assert queue(project, succeed, value=1) == job != queue(project, succeed, value=2)
    assert after_running(job).result == {"value": 1}
    assert after_running(job).attempts == 1
    assert queue(project, succeed, value=1) != job


def test_a_job_that_keeps_failing_stops_and_shows_its_cause_and_a_retry(project, manager, client_of):
    job = queue(project, fail, how="fault")
    assert [after_running(job).state for _ in range(3)] == ["queued", "queued", "failed"]
    retry = reverse("retry-job", args=[project.pk, job.pk])
    for page in ("home", "jobs"):
        shown = client_of(manager).get(reverse(page, args=[project.pk])).text
        assert "KeyError" in shown and retry in shown
    client_of(manager).post(retry)
    assert after_running(job).failures == 1


@pytest.mark.parametrize(("how", "cause"), [("refusal", "Not so."), ("disk", "The disk is full")])
def test_a_cause_that_will_not_pass_fails_at_once(project, how, cause):
    job = after_running(queue(project, fail, how=how))
    assert job.state == "failed" and job.error.startswith(cause)


def test_a_running_job_reports_progress_and_can_be_cancelled(transactional_db, project, monkeypatch):
    monkeypatch.setattr(running, "HEARTBEAT_SECONDS", 0.02)
    job = queue(project, go_on_until_stopped)
    worker = threading.Thread(target=lambda: (run_job(job.pk), connection.close()))
    worker.start()
    wait_for(lambda: Job.objects.filter(done=3, total=10, stage="Counting").exists())
    cancel_job(job)
    worker.join(20)
    assert not worker.is_alive() and Job.objects.get().state == "cancelled"


def test_long_jobs_of_a_project_take_turns_but_hold_up_no_quick_one(project):
    project.jobs.create(queue="long", state="running")
    project.jobs.create(queue="reading", state="running")
    assert after_running(queue(project, succeed)).state == "queued"
    assert after_running(queue(project, succeed, queue="quick", value=1)).state == "done"


def test_recovery_queues_dead_and_forgotten_jobs_only(transactional_db, project):
    with subprocess.Popen(["true"]) as ended:
        pass
    here, long_ago = running._running_here(), timezone.now() - timedelta(minutes=5)
    project.jobs.create(title="alive", queue="long", **here)
    project.jobs.create(title="process gone", queue="long", **here | {"process": ended.pid})
    project.jobs.create(title="silent", queue="long", **here | {"host": "another", "heartbeat": long_ago})
    project.jobs.create(title="lost by the queue", queue="long", dispatched=long_ago)
    project.jobs.create(title="waiting its turn", queue="long", dispatched=timezone.now())
    recover_jobs()
    sent = [task["args"][0] for task in DBTaskResult.objects.values_list("args_kwargs", flat=True)]
    assert sorted(Job.objects.get(pk=pk).title for pk in sent) == ["lost by the queue", "process gone", "silent"]
    assert Job.objects.get(state="running").title == "alive"


def test_pages_say_when_no_worker_is_alive(project, annotator, client_of, settings):
    def home():
        return client_of(annotator).get(reverse("home", args=[project.pk])).text

    assert "No worker is alive" in home()
    note_workers(["quick", "long"])
    assert "No worker is alive for the reading queue" in home()
    note_workers(settings.QUEUES)
    assert "No worker is alive" not in home()


def test_old_jobs_are_forgotten_unless_they_failed(project):
    for state in ("done", "failed"):
        project.jobs.create(state=state, ended=timezone.now() - timedelta(days=31))
    forget_old_records()
    assert Job.objects.get().state == "failed"
