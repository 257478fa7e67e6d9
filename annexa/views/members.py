"""What a manager does on the team page."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.accounts import members
from annexa.accounts.links import invitation_link, reset_link
from annexa.addresses import public_address
from annexa.errors import Refusal
from annexa.models import Membership, Role


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)))
    note = forms.CharField(max_length=100, required=False)


def _posted_role(request: HttpRequest) -> tuple[Role, str]:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose a role, and keep the name under 100 characters.")
    return form.cleaned_data["role"], form.cleaned_data["note"]


def _get_membership(request: HttpRequest, project_id: int, membership_id: int) -> Membership:
    return get_object_or_404(get_project(request, project_id, Role.MANAGER).memberships, pk=membership_id)


def _show_link(request: HttpRequest, path: str, title: str, lifetime: str) -> HttpResponse:
    context = {"link": public_address(request, path), "title": title, "lifetime": lifetime}
    return render(request, "annexa/new_link.html", context)


@require_POST
def invite(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    role, note = _posted_role(request)
    path = invitation_link(project, role, note, signed_in(request))
    return _show_link(request, path, f"Invitation for {note or 'a new member'}, as {role.label.lower()}", "7 days")


@require_POST
def withdraw_invitation(request: HttpRequest, project_id: int, link_id: int) -> HttpResponse:
    get_object_or_404(get_project(request, project_id, Role.MANAGER).links, pk=link_id).delete()
    messages.success(request, "The invitation is withdrawn.")
    return redirect("team", project_id)


@require_POST
def change_role(request: HttpRequest, project_id: int, membership_id: int) -> HttpResponse:
    membership = _get_membership(request, project_id, membership_id)
    role, _ = _posted_role(request)
    members.change_role(membership, role)
    messages.success(request, f"{membership.user.username}'s role is now {role.label.lower()}.")
    return redirect("home" if membership.user == request.user else "team", project_id)


@require_POST
def remove_member(request: HttpRequest, project_id: int, membership_id: int) -> HttpResponse:
    membership = _get_membership(request, project_id, membership_id)
    members.remove_member(membership)
    messages.success(request, f"{membership.user.username} has left the project. Their labels stay.")
    return redirect("projects") if membership.user == request.user else redirect("team", project_id)


@require_POST
def reset_password(request: HttpRequest, project_id: int, membership_id: int) -> HttpResponse:
    user = _get_membership(request, project_id, membership_id).user
    return _show_link(request, reset_link(user, signed_in(request)), f"New password for {user.username}", "24 hours")
