"""The second queue: unknown passages that are likely to hold entities, from any document."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annexa.models import Project
from labeling import ranges
from labeling.annotation.changes import Work
from labeling.annotation.rights import is_reviewer
from labeling.models import Annotation, ReadPassage, UnknownPassage
from labeling.selection.routing import in_languages_of

_LIKELIEST = 500


@dataclass(frozen=True)
class OfferedPassage:
    pk: int
    score: float
    alike: int  # passages with the same wording, this one included


def passages_for(project: Project, user: User) -> list[OfferedPassage]:
    """One for each wording, since labeling it teaches the rest; those that should yield most entities first."""
    closed = Q(purpose=Annotation.Purpose.AUDIT) | Q(state=Annotation.State.SKIPPED)
    closed |= Q(leased_until__gt=timezone.now()) & ~Q(leased_to=user)
    if not is_reviewer(user, project):
        closed |= Q(purpose=Annotation.Purpose.CANONICAL, state=Annotation.State.FINISHED) & ~Q(user=user)
    every = UnknownPassage.objects.filter(project=project)
    rows = list(
        every.filter(in_languages_of(project, user, "document__language"))
        .filter(document__propagation__reading=F("document__reading"))
        .exclude(Exists(Annotation.objects.filter(closed, document=OuterRef("document"))))
        .exclude(wording__in=read_in(project).values("wording"))
        .order_by("-score", "pk")
        .values_list("pk", "score", "wording", "document", "start", "end", named=True)[:_LIKELIEST]
    )
    likeliest = {row.wording: row for row in reversed(rows)}
    alike = dict(every.filter(wording__in=likeliest).values_list("wording").annotate(Count("pk")))
    offered = [OfferedPassage(row.pk, row.score, alike.get(wording, 1)) for wording, row in likeliest.items()]
    return sorted(offered, key=lambda passage: (-passage.score * passage.alike, passage.pk))


def read_in(project: Project) -> QuerySet[ReadPassage]:
    return ReadPassage.objects.filter(annotation__document__project=project)


def note_read_passages(annotation: Annotation, work: Work) -> None:
    """Call it when the checked text has changed. Propagation drops a passage once it is checked."""
    columns = ("start", "end", "wording")
    offered = UnknownPassage.objects.filter(document=annotation.document_id).values_list(*columns)
    rows = {*offered, *annotation.read_passages.values_list(*columns)}
    annotation.read_passages.all().delete()
    ReadPassage.objects.bulk_create(
        ReadPassage(annotation=annotation, start=start, end=end, wording=wording)
        for start, end, wording in rows
        if all(ranges.covers(work.checked.get(pk, ()), start, end) for pk in work.is_passage)
    )
