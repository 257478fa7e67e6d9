"""Carries out what a reviewer decided in the grid."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User

from annexa.errors import Conflict
from annexa.models import Project
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents


def decide(project: Project, user: User, operations: Sequence[Operation], readings: Mapping[int, int], uid: str) -> str:
    """`readings` has the reading of each document that the reviewer saw, which the token ranges refer to."""
    for pk, reading, name in project.documents.filter(pk__in=readings).values_list("pk", "reading", "name"):
        if reading != readings[pk]:
            raise Conflict(f"{name} has been read again since this screen was loaded. Reload the page.")
    return edit_documents(project, user, operations, uid)
