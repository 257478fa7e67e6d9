"""The web server or one queue's worker, as the supervisor starts it."""

import os
import signal
import sys
import threading

import django
from django.conf import settings
from django.core.management import call_command

POLL_SECONDS = {"quick": 0.1, "selection": 0.3, "long": 0.3, "reading": 0.3}
# Bulk work yields the processor to people who are waiting for a page.
NICENESS = {"quick": 2, "selection": 10, "long": 10, "reading": 10}


def end_with_supervisor(stop: signal.Signals) -> None:
    """The supervisor holds the other end of standard input, which closes however it dies."""
    lifeline = os.dup(0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, stop)

    threading.Thread(target=watch, daemon=True).start()


def serve_web(listener: str) -> None:
    from gunicorn.app.wsgiapp import WSGIApplication

    sys.argv = [
        *("gunicorn", "annexa.wsgi", "--preload", "--no-control-socket", f"--bind=fd://{listener}"),
        *(f"--workers={settings.WEB_PROCESSES}", "--threads=8", "--graceful-timeout=3", "--timeout=120"),
        "--log-level=warning",
        # An empty module, or gunicorn would run any gunicorn.conf.py in the current folder.
        "--config=python:annexa.processes",
    ]
    WSGIApplication().run()


def work(queue: str) -> None:
    os.nice(NICENESS[queue])
    django.setup()
    if settings.REDIS_URL:
        # RQ's usual worker forks each job into a process group of its own, which would outlive this one.
        classes = {"job_class": "django_tasks_rq.Job", "worker_class": "rq.worker.SimpleWorker"}
        call_command("rqworker", queue, verbosity=0, **classes)
    else:
        interval = POLL_SECONDS[queue]
        call_command("db_worker", queue_name=queue, interval=interval, startup_delay=False, verbosity=0)


if __name__ == "__main__":
    role, argument = sys.argv[1:]
    end_with_supervisor(signal.SIGTERM if role == "web" else signal.SIGKILL)
    (serve_web if role == "web" else work)(argument)
