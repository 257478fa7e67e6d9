"""A project's background work."""

from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annexa.access import get_project
from annexa.jobs import cancel_job, retry_job
from annexa.models import Job, Role


def jobs(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    pressing = [Job.State.RUNNING, Job.State.QUEUED, Job.State.FAILED]
    first = Case(*(When(state=state, then=rank) for rank, state in enumerate(pressing)), default=len(pressing))
    page = Paginator(project.jobs.defer("result").order_by(first, "-pk"), 30).get_page(request.GET.get("page"))
    return render(request, "annexa/jobs.html", {"page": page})


def _get_job(request: HttpRequest, project_id: int, job_id: int) -> Job:
    return get_object_or_404(get_project(request, project_id, Role.MANAGER).jobs, pk=job_id)


@require_POST
def cancel(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    cancel_job(_get_job(request, project_id, job_id))
    return redirect("jobs", project_id)


@require_POST
def retry(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    retry_job(_get_job(request, project_id, job_id))
    return redirect("jobs", project_id)
