"""A lease keeps a document for one person while they work on it."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from labeling.models import Annotation

# The workspace renews a lease for as long as someone is active in it.
LEASE = timedelta(minutes=20)


def extend_lease(annotation: Annotation, user: User) -> None:
    """Leaves another person's lease as it is. The caller saves."""
    if annotation.holder_id not in (None, user.pk):
        return
    annotation.leased_to, annotation.leased_until = user, timezone.now() + LEASE
    # A blind annotation becomes one person's only with their first edit, so an untouched one can pass to another.
    if annotation.state == Annotation.State.OPEN and not annotation.blind:
        annotation.user = user


def end_lease(annotation: Annotation) -> None:
    annotation.leased_to = annotation.leased_until = None


def renew_lease(annotation: Annotation, user: User) -> None:
    """Only for the person who holds it, so that looking at a document blocks nobody."""
    Annotation.objects.filter(pk=annotation.pk, leased_to=user).update(leased_until=timezone.now() + LEASE)
