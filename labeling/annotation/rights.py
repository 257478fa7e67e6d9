"""Who may change an annotation."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from annexa.access import role_of
from annexa.errors import Conflict
from annexa.models import Project, Role
from labeling.models import Annotation


def is_reviewer(user: User | None, project: Project) -> bool:
    """A command has no user, and may do all that a reviewer may."""
    return user is None or role_of(user, project) >= Role.REVIEWER


def editable_types(
    annotation: Annotation, user: User | None, reviewer: bool, type_ids: Collection[int]
) -> Collection[int]:
    """The types whose labels this person may change. Raises, with the reason, if they may change none."""
    if user is None or (reviewer and not annotation.blind):
        return type_ids
    if annotation.holder_id not in (None, user.pk):
        raise Conflict(f"{annotation.leased_to} is labeling this document now.")
    if annotation.blind:
        if annotation.user_id not in (None, user.pk):
            raise PermissionDenied(f"This blind annotation is {annotation.user}’s alone.")
        if annotation.purpose == Annotation.Purpose.AUDIT and not reviewer:
            raise PermissionDenied("Only a reviewer can label for the audit.")
        first = Annotation.objects.filter(document=annotation.document_id, purpose=Annotation.Purpose.CANONICAL)
        if annotation.purpose == Annotation.Purpose.SECOND and not annotation.user_id and first.filter(user=user):
            raise PermissionDenied("You labelled this document, so the second opinion must be someone else’s.")
    elif annotation.state == Annotation.State.FINISHED and annotation.user_id != user.pk:
        if wanted := list(annotation.again_for.values_list("pk", flat=True)):
            return wanted
        raise PermissionDenied(
            f"{annotation.user or 'An import'} finished this document. Flag it if a reviewer should change it."
        )
    return type_ids
