"""Which documents a person is offered, and in what order."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annexa.errors import Refusal
from annexa.models import Job, Project
from ingest.models import Document
from labeling.models import Annotation, Pin, QueueEntry
from labeling.workflow import queue_changed

# An audit's documents stay unlabelled, or it would no longer measure propagation.
OUT_OF_THE_QUEUE = Q(purpose=Annotation.Purpose.AUDIT) | Q(
    purpose=Annotation.Purpose.CANONICAL, state__in=[Annotation.State.FINISHED, Annotation.State.SKIPPED]
)
MOST_PINS = 500


def waiting_documents(project: Project) -> QuerySet[Document]:
    """Read, and neither finished, skipped nor drawn for an audit."""
    return project.documents.read().exclude(
        Exists(Annotation.objects.filter(OUT_OF_THE_QUEUE, document=OuterRef("pk")))
    )


def whole_queue(project: Project) -> QuerySet[QueueEntry]:
    """Best first. Pins and finishes count at once, without waiting for the next refresh."""
    gone = Annotation.objects.filter(OUT_OF_THE_QUEUE, document=OuterRef("document"))
    entries = project.queue_entries.filter(document__state=Document.State.READ).exclude(Exists(gone))
    return entries.order_by(F("document__pin__made").asc(nulls_last=True), "rank", "pk")


def queue_for(project: Project, user: User) -> QuerySet[QueueEntry]:
    return whole_queue(project).filter(in_languages_of(project, user, "document__language"))


def rest_for(project: Project, user: User) -> QuerySet[Document]:
    """What to offer when the queue has nothing: before its first refresh, or once it has run dry."""
    documents = waiting_documents(project).filter(in_languages_of(project, user, "language"), queue_entry=None)
    return documents.order_by("sha256", "pk")


def in_languages_of(project: Project, user: User, field: str) -> Q:
    """A document of unknown language goes to anyone, since it would otherwise go to nobody."""
    languages = project.memberships.filter(user=user).values_list("languages", flat=True).first()
    return Q(**{f"{field}__in": [*languages, ""]}) if languages else Q()


def is_refreshing(project: Project) -> bool:
    active = project.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    return active.filter(Q(function__endswith=".refresh_queue") | Q(function__contains=".workflow.follow_")).exists()


@transaction.atomic
def pin_document(project: Project, user: User, document: Document) -> None:
    waiting = waiting_documents(project)
    if not waiting.filter(pk=document.pk).exists():
        raise Refusal(f"{document.name} cannot be pinned: it is unread, finished, skipped or part of the audit.")
    if waiting.exclude(pin=None).count() >= MOST_PINS:
        raise Refusal(f"At most {MOST_PINS} documents can be pinned at a time.")
    Pin.objects.get_or_create(document=document, defaults={"made_by": user})
    QueueEntry.objects.get_or_create(document=document, defaults={"project": project, "rank": 0})
    queue_changed(project)


@transaction.atomic
def unpin_document(project: Project, document: Document) -> None:
    Pin.objects.filter(document=document).delete()
    queue_changed(project)


def route_languages(project: Project, membership_id: int, languages: Collection[str]) -> None:
    """With no language, the member is offered every document."""
    if not project.memberships.filter(pk=membership_id).update(languages=sorted(languages)):
        raise Refusal("That person is no longer a member of this project.")
