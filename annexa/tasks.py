"""The one task that workers take from their queues."""

from django_tasks import task

from annexa.running import run_job


@task(queue_name="long")
def run(job_id: int) -> None:
    run_job(job_id)
