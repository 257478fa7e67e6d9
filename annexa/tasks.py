"""The one task that workers take from their queues."""

from django.db import close_old_connections
from django_tasks import task

from annexa.running import run_in_turn


@task(queue_name="long")
def run(job_id: int) -> None:
    # The database may have restarted since the last job.
    close_old_connections()
    run_in_turn(job_id)
