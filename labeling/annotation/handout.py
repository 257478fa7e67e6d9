"""Hands out documents, each to one person at a time."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annexa.models import Project
from ingest.models import Document
from labeling.annotation.leases import extend_lease
from labeling.annotation.rights import is_reviewer
from labeling.models import Annotation
from labeling.review.second_opinions import request_second_opinions
from labeling.selection.routing import in_languages_of, queue_for, rest_for

Purpose, State = Annotation.Purpose, Annotation.State


def take_next(project: Project, user: User, *, blind: bool = True) -> Annotation | None:
    """Without `blind`, no second opinion or audit is handed out."""
    request_second_opinions(project)
    with transaction.atomic():
        # One at a time, so that two people who ask together get different documents.
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        annotation = up_next(project, user, blind=blind)
        if not annotation:
            return None
        if not annotation.pk:
            annotation, _ = Annotation.objects.get_or_create(
                document=annotation.document, purpose=Purpose.CANONICAL, defaults={"reading_id": annotation.reading_id}
            )
        if not annotation.revision:
            annotation.started = timezone.now()
        extend_lease(annotation, user)
        annotation.save(update_fields=["user", "leased_to", "leased_until", "started"])
        return annotation


def up_next(project: Project, user: User, after_document_id: int = 0, *, blind: bool = True) -> Annotation | None:
    """What `take_next` would hand out, unsaved if it is new. Changes nothing."""
    held, mine = Q(leased_until__gt=timezone.now(), leased_to__isnull=False), Q(leased_to=user)
    in_project = Annotation.objects.filter(document__project=project)
    free = in_project.filter(~held | mine).exclude(document=after_document_id).order_by("pk")
    unfinished = free.filter(Q() if blind else Q(purpose=Purpose.CANONICAL), state=State.OPEN)
    labelled_by_them = Annotation.objects.filter(document=OuterRef("document"), purpose=Purpose.CANONICAL, user=user)
    blind_purposes = [Purpose.SECOND, Purpose.AUDIT] if is_reviewer(user, project) else [Purpose.SECOND]
    readable = in_languages_of(project, user, "document__language")
    for candidates in (
        # What they have begun is theirs even after the lease has run out, unless someone else has taken it.
        unfinished.filter(mine & (held | Q(revision__gt=0))).order_by("-leased_until"),
        unfinished.filter(
            Q(user=user) | (Q(user=None) & readable), ~Exists(labelled_by_them), purpose__in=blind_purposes
        ),
        free.filter(readable, state=State.FINISHED, again_for__isnull=False),
    ):
        if found := candidates.first():
            return found

    not_on_offer = Annotation.objects.filter(
        Q(purpose=Purpose.AUDIT)
        | Q(purpose=Purpose.SECOND, user=user)
        | (Q(purpose=Purpose.CANONICAL) & (~Q(state=State.OPEN) | (held & ~mine)))
    )
    queue = queue_for(project, user).exclude(Exists(not_on_offer.filter(document=OuterRef("document"))))
    document: Document | None
    if entry := queue.exclude(document=after_document_id).first():
        document = entry.document
    else:
        rest = rest_for(project, user).exclude(Exists(not_on_offer.filter(document=OuterRef("pk"))))
        document = rest.exclude(pk=after_document_id).first()
    if not document:
        return None
    begun = in_project.filter(document=document, purpose=Purpose.CANONICAL).first()
    return begun or Annotation(document=document, reading_id=document.reading_id)
