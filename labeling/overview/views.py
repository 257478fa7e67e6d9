"""The pages that look across all stages: home, team and settings."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from annexa import projects
from annexa.access import get_project, role_of, signed_in
from annexa.errors import Refusal
from annexa.models import Job, Role
from labeling.overview.counts import count_project
from labeling.overview.throughput import Output, throughput
from labeling.workflow import next_step, resume


def home(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    counts = count_project(project)
    step = next_step(counts)
    pressing = [Job.State.RUNNING, Job.State.QUEUED, Job.State.FAILED]
    jobs = list(project.jobs.filter(state__in=pressing).defer("result").order_by("-state", "pk")[:5])
    context = {
        "counts": counts,
        "step": step,
        "may_do_step": role_of(signed_in(request), project) >= step.role,
        "jobs": jobs,
        "busy": any(job.active for job in jobs),
        "left_undone": counts.waiting or counts.unclustered or step.name == "propagate",
    }
    return render(request, "labeling/overview/home.html", context)


@require_POST
def start_next_step(request: HttpRequest, project_id: int) -> HttpResponse:
    resume(get_project(request, project_id, Role.MANAGER))
    return redirect("home", project_id)


def team(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    outputs, days = throughput(project)
    memberships = project.memberships.select_related("user").order_by("-role", "user__username")
    others = User.objects.filter(pk__in=outputs).exclude(memberships__project=project).order_by("username")
    context = {
        "others": [(person, outputs[person.pk]) for person in others],
        "members": [(membership, outputs.get(membership.user_id, Output())) for membership in memberships],
        "days": days,
        "busiest": max(count for _, count in days),
        "invitations": project.links.filter(expires__gt=timezone.now()).order_by("pk"),
        "roles": Role.choices,
    }
    return render(request, "labeling/overview/team.html", context)


def project_settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    if request.method == "POST":
        projects.rename_project(project, request.POST.get("name", ""))
        messages.success(request, "The project is renamed.")
        return redirect("project-settings", project_id)
    context = {
        "counts": count_project(project),
        "files": project.documents.count(),
        "exports": project.exports.count(),
    }
    return render(request, "labeling/overview/settings.html", context)


@require_POST
def delete_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    if request.POST.get("name", "").strip() != project.name:
        raise Refusal("Nothing was deleted: the name that you typed is not this project's.")
    projects.delete_project(project)
    messages.success(request, f"{project.name} is deleted, with its files.")
    return redirect("projects")
