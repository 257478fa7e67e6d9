"""Creates and deletes projects."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils.module_loading import import_string

from annexa.errors import Refusal
from annexa.models import Job, Membership, Project, Role
from annexa.storage import remove_folder

LONGEST_NAME = 100


def may_create_projects(user: User) -> bool:
    return user.is_superuser or Membership.objects.filter(user=user, role=Role.MANAGER).exists()


@transaction.atomic
def create_project(name: str, user: User) -> Project:
    if not may_create_projects(user):
        raise PermissionDenied("Only administrators and managers can create a project.")
    project = Project()
    rename_project(project, name)
    Membership.objects.create(project=project, user=user, role=Role.MANAGER)
    return project


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise Refusal(f"A project's name has 1 to {LONGEST_NAME} printable characters.")
    return name


def rename_project(project: Project, name: str) -> None:
    project.name = checked_name(name)
    try:
        with transaction.atomic():
            project.save(update_fields=["name"] if project.pk else None)
    except IntegrityError:
        raise Refusal(f"There is a project called '{project.name}' already.") from None


def delete_project(project: Project) -> None:
    folder = project.folder
    project.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).update(state=Job.State.CANCELLED)
    import_string("ingest.removal.empty_project")(project)
    project.delete()
    remove_folder(default_storage, folder)
