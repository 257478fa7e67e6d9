import errno
import sqlite3
import subprocess
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annexa import running
from annexa.errors import Refusal, out_of_space
from annexa.housekeeping import forget_old_records
from annexa.jobs import cancel_job, enqueue
from annexa.models import Job, Worker
from annexa.processes.supervisor import Stalls
from annexa.recovery import has_idle_machine, note_workers, recover_jobs
from annexa.running import run_in_turn, run_job
from labeling.workflow import queue_changed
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
    note_workers(["quick", "selection", "long"])
    assert "No worker is alive for the reading queue" in home()
    note_workers(settings.QUEUES)
    assert "No worker is alive" not in home()


def test_old_jobs_are_forgotten_unless_they_failed(project):
    for state in ("done", "failed"):
        project.jobs.create(state=state, ended=timezone.now() - timedelta(days=31))
    forget_old_records()
    assert Job.objects.get().state == "failed"


def test_a_full_pass_does_not_hold_up_the_annotators_queue(project):
    project.jobs.create(queue="long", state="running")
    assert after_running(queue_changed(project)).state == "done"


def test_a_job_is_not_overtaken_by_delayed_ones_that_fall_due_later(transactional_db, project):
    first, second = queue(project, succeed, value=1), queue(project, succeed, value=2, delay=60)
    assert [task.args_kwargs["args"] for task in DBTaskResult.objects.all()] == [[first.pk], [second.pk]]
    run_in_turn(second.pk)
    assert list(Job.objects.filter(state="done").order_by("ended")) == [first, second]


@pytest.mark.parametrize("pause", [0, 60])
def test_a_long_job_that_is_to_be_repeated_keeps_its_turn(project, pause):
    first, second = queue(project, succeed, value=1), queue(project, succeed, value=2)
    running.record_failure(running._claim(first.pk), "Its process died.", pause)
    run_in_turn(second.pk)
    assert not Job.objects.filter(pk=second.pk, state="done").exists()
    run_in_turn(first.pk)
    run_in_turn(second.pk)
    assert list(Job.objects.filter(state="done").order_by("ended")) == [first, second]


def test_a_failure_is_dismissed_by_a_later_success_of_the_same_work_or_by_hand(project):
    same, other = queue(project, succeed, value=1), queue(project, succeed, value=2)
    project.jobs.update(state="failed")
    after_running(queue(project, succeed, value=1))
    assert Job.objects.get(state="failed") == other and Job.objects.get(state="cancelled") == same
    cancel_job(Job.objects.get(state="failed"))
    assert not Job.objects.filter(state="failed").exists()


def test_idle_machines_are_called_one_job_each_and_cancelled_together(project):
    running_job = project.jobs.create(function=f"{__name__}.succeed", queue="reading", state="running", host="one")
    for host, idle in (("one", False), ("two", True)):
        Worker.objects.create(host=host, queue="reading", seen=timezone.now())
        assert has_idle_machine("reading") == idle
    queue(project, succeed, queue="reading")
    assert not has_idle_machine("reading")
    cancel_job(running_job)
    assert [job.state for job in Job.objects.all()] == ["cancelled", "cancelled"]


def test_no_job_is_given_up_for_dead_just_after_a_stall():
    stalls = Stalls(0)
    assert [stalls.are_over(now) for now in (1, 45, 50, 55)] == [True, False, False, True]


@pytest.mark.parametrize(("name", "full"), [("SQLITE_IOERR_SHMSIZE", True), ("SQLITE_IOERR_READ", False)])
def test_a_disk_too_full_to_open_the_database_is_named(name, full):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = name
    assert bool(out_of_space(error)) == full
