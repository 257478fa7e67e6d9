"""A project's members, and the invitations to become one."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework import serializers

from annexa.accounts import members
from annexa.accounts.links import invitation_link
from annexa.addresses import public_address
from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input
from annexa.api.projects import PROJECT
from annexa.models import Membership, OneTimeLink, Role


class RoleField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__([role.name.lower() for role in Role], **options)

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower()


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField(source="user.username")
    role = RoleField()
    languages = serializers.ListField(child=serializers.CharField(), help_text="Of the documents that they are handed.")


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = RoleField()
    note = serializers.CharField(allow_blank=True)
    expires = serializers.DateTimeField()


class LinkSerializer(serializers.Serializer):
    link = serializers.CharField(help_text="It works once, and cannot be fetched again.")


class NewRole(Input):
    role = RoleField()


class NewInvitation(NewRole):
    note = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="Whom it is for.")


@endpoint(Role.MANAGER, MemberSerializer, query=Paged)
def list_members(call: Call) -> QuerySet[Membership]:
    """List the members"""
    return call.project.memberships.select_related("user").order_by("user__username")


@endpoint(Role.MANAGER, MemberSerializer, body=NewRole)
def change_role(call: Call, membership_id: int) -> Membership:
    """Change a member's role"""
    membership = get_object_or_404(call.project.memberships, pk=membership_id)
    members.change_role(membership, call.body["role"])
    return membership


@endpoint(Role.MANAGER)
def remove_member(call: Call, membership_id: int) -> None:
    """Remove a member

    Their labels stay.
    """
    members.remove_member(get_object_or_404(call.project.memberships, pk=membership_id))


@endpoint(Role.MANAGER, InvitationSerializer, query=Paged)
def list_invitations(call: Call) -> QuerySet[OneTimeLink]:
    """List the unused invitations"""
    return call.project.links.filter(expires__gt=timezone.now()).order_by("pk")


@endpoint(Role.MANAGER, LinkSerializer, status=201, body=NewInvitation)
def invite(call: Call) -> dict[str, str]:
    """Invite someone

    Whoever opens the link joins the project, with a new account or the one that they have.
    """
    path = invitation_link(call.project, call.body["role"], call.body["note"], call.user)
    return {"link": public_address(call.request, path)}


@endpoint(Role.MANAGER)
def withdraw_invitation(call: Call, link_id: int) -> None:
    """Withdraw an invitation"""
    get_object_or_404(call.project.links, pk=link_id).delete()


urlpatterns = routes(
    "Team",
    [
        (PROJECT + "members/", "members", {"get": list_members}),
        (PROJECT + "members/<int:membership_id>/", "member", {"put": change_role, "delete": remove_member}),
        (PROJECT + "invitations/", "invitations", {"get": list_invitations, "post": invite}),
        (PROJECT + "invitations/<int:link_id>/", "invitation", {"delete": withdraw_invitation}),
    ],
)
