"""The second queue: unknown passages that are likely to hold entities, from any document."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, Q
from django.utils import timezone

from annexa.models import Project
from labeling import ranges
from labeling.annotation.rights import is_reviewer
from labeling.knowledge import load_known
from labeling.lookup import canonical_annotations
from labeling.models import Annotation, UnknownPassage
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
        .order_by("-score", "pk")
        .values_list("pk", "score", "wording", "document", "start", "end", named=True)[:_LIKELIEST]
    )
    annotations = canonical_annotations().filter(document__in={row.document for row in rows})
    checked = {document: load_known(stored) for document, stored in annotations.values_list("document", "checked")}
    type_ids = list(project.entity_types.values_list("pk", flat=True))
    # The next run will have learnt from these, so their wording needs no further example.
    read_since = {
        row.wording
        for row in rows
        if row.document in checked
        and all(ranges.covers(checked[row.document].get(pk, ()), row.start, row.end) for pk in type_ids)
    }
    likeliest = {row.wording: row for row in reversed(rows) if row.wording not in read_since}
    alike = dict(every.filter(wording__in=likeliest).values_list("wording").annotate(Count("pk")))
    offered = [OfferedPassage(row.pk, row.score, alike.get(wording, 1)) for wording, row in likeliest.items()]
    return sorted(offered, key=lambda passage: (-passage.score * passage.alike, passage.pk))
