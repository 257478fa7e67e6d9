"""One-time links. Only their hashes are stored, so a copy of the database opens no door."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annexa.accounts.hashing import hash_of
from annexa.errors import Conflict, Refusal
from annexa.models import Membership, OneTimeLink, Project, Role

Purpose = OneTimeLink.Purpose
LIFETIMES = {
    Purpose.FIRST_ACCOUNT: timedelta(days=7),
    Purpose.INVITATION: timedelta(days=7),
    Purpose.RESET: timedelta(days=1),
}


def first_account_link() -> str:
    return _make(Purpose.FIRST_ACCOUNT)


def invitation_link(project: Project, role: Role, note: str, made_by: User) -> str:
    return _make(Purpose.INVITATION, project=project, role=role, note=note, made_by=made_by)


@transaction.atomic
def reset_link(user: User, made_by: User | None) -> str:
    if not _may_reset(made_by, user):
        raise Refusal(f"{user.username} also works outside your projects, so an administrator must reset the password.")
    OneTimeLink.objects.filter(purpose=Purpose.RESET, user=user).delete()
    return _make(Purpose.RESET, user=user, made_by=made_by)


def find_link(token: str) -> OneTimeLink | None:
    """A link holds only while its maker could still make it."""
    link = OneTimeLink.objects.filter(token_hash=hash_of(token), expires__gt=timezone.now()).first()
    if link is None:
        return None
    if link.user:
        holds = _may_reset(link.made_by, link.user)
    elif link.project and link.made_by:
        holds = link.made_by.is_superuser or link.project_id in _managed_by(link.made_by)
    else:
        holds = not User.objects.exists()
    return link if holds else None


@transaction.atomic
def redeem(link: OneTimeLink, user: User) -> None:
    """Spend the link on a user, who is saved with the password that has been set."""
    # Spending every first-account link at once lets only one of two people racing with two such links through.
    first = link.purpose == Purpose.FIRST_ACCOUNT
    spent, _ = OneTimeLink.objects.filter(**({"purpose": link.purpose} if first else {"pk": link.pk})).delete()
    if not spent:
        raise Conflict("That link has been used already.")
    user.is_superuser = user.is_superuser or first
    user.save()
    if link.purpose == Purpose.RESET:
        # Whoever had taken the account over may have made one.
        user.api_tokens.all().delete()
    if link.project and link.role:
        membership, _ = Membership.objects.get_or_create(project=link.project, user=user, defaults={"role": link.role})
        membership.role = max(membership.role, link.role)
        membership.save()


def _may_reset(maker: User | None, user: User) -> bool:
    """A reset link hands over the account, so its maker must already reach all that the account does."""
    if maker is None or maker.is_superuser:
        return True
    projects = set(Membership.objects.filter(user=user).values_list("project", flat=True))
    return not user.is_superuser and bool(projects) and projects <= _managed_by(maker)


def _managed_by(user: User) -> set[int]:
    return set(Membership.objects.filter(user=user, role=Role.MANAGER).values_list("project", flat=True))


def _make(purpose: Purpose, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    expires = timezone.now() + LIFETIMES[purpose]
    OneTimeLink.objects.create(token_hash=hash_of(token), purpose=purpose, expires=expires, **fields)
    return reverse("one-time-link", args=[token])
