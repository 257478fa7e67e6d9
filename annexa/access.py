"""Who may see which project. Every view, page or API, finds its project here."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annexa.models import Membership, Project, Role


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_superuser else Project.objects.filter(memberships__user=user)


def role_of(user: User, project: Project) -> Role:
    return Role.MANAGER if user.is_superuser else Role(Membership.objects.get(project=project, user=user).role)


def get_project(request: HttpRequest, project_id: int, least: Role = Role.ANNOTATOR) -> Project:
    """An outsider gets 404, and a member with a lesser role 403."""
    user = signed_in(request)
    project = get_object_or_404(projects_of(user), pk=project_id)
    role = role_of(user, project)
    vars(request)["access"] = {
        "project": project,
        "can_review": role >= Role.REVIEWER,
        "can_manage": role >= Role.MANAGER,
    }
    if role < least:
        raise PermissionDenied(f"Only a project's {least.label.lower()}s can do this.")
    return project


def page_context(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `project`, `can_review` and `can_manage` once a view has called `get_project`."""
    return vars(request).get("access", {})
