"""Questions that annotators leave for reviewers."""

from django.contrib.auth.models import User
from django.utils import timezone

from annexa.errors import Refusal
from annexa.models import Project
from ingest.models import Document
from labeling.models import Flag


def flag_document(
    project: Project, user: User, document: Document, comment: str, *, page: int | None = None, quote: str = ""
) -> Flag:
    """Asking the same thing twice makes one flag."""
    if document.project_id != project.pk:
        raise Refusal("That document is not in the project.")
    if not comment.strip():
        raise Refusal("Say what the reviewer should look at.")
    asked = {"made_by": user, "comment": comment.strip(), "page": page, "quote": quote, "resolved": None}
    return document.flags.filter(**asked).first() or document.flags.create(**asked)


def resolve_flag(flag: Flag) -> None:
    flag.resolved = flag.resolved or timezone.now()
    flag.save(update_fields=["resolved"])
