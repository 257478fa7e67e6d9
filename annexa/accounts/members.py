"""Who belongs to a project, and as what."""

from django.db import transaction

from annexa.errors import Refusal
from annexa.models import Membership, Project, Role


@transaction.atomic
def change_role(membership: Membership, role: Role) -> None:
    if role != Role.MANAGER:
        _keep_a_manager(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove_member(membership: Membership) -> None:
    """Their labels stay."""
    _keep_a_manager(membership)
    membership.delete()


def _keep_a_manager(leaving: Membership) -> None:
    project = Project.objects.select_for_update(no_key=True).get(pk=leaving.project_id)
    managers = list(project.memberships.filter(role=Role.MANAGER))
    if managers == [leaving]:
        raise Refusal(f"{leaving.user.username} is the only manager. Make someone else a manager first.")
