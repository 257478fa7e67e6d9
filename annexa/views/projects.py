"""The list of projects."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annexa.access import projects_of, signed_in
from annexa.models import Membership, Role
from annexa.projects import create_project, may_create_projects


def start(request: HttpRequest) -> HttpResponse:
    found = list(projects_of(signed_in(request))[:2])
    return redirect("home", found[0].pk) if len(found) == 1 else redirect("projects")


def projects(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    roles = dict(Membership.objects.filter(user=user).values_list("project", "role"))
    rows = [
        (project, "Administrator" if user.is_superuser else Role(roles[project.pk]).label)
        for project in projects_of(user)
    ]
    return render(request, "annexa/projects.html", {"rows": rows, "may_create": may_create_projects(user)})


@require_POST
def new_project(request: HttpRequest) -> HttpResponse:
    return redirect("home", create_project(request.POST.get("name", ""), signed_in(request)).pk)
