"""Has a share of the finished documents labelled again, blind, by someone else."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annexa.models import Project
from labeling.lookup import canonical_annotations
from labeling.models import Annotation


@dataclass(frozen=True)
class AgreementSettings:
    percent_labelled_twice: int = 0


def second_opinions(project: Project) -> QuerySet[Annotation]:
    return Annotation.objects.filter(document__project=project, purpose=Annotation.Purpose.SECOND)


def not_begun(annotations: QuerySet[Annotation]) -> QuerySet[Annotation]:
    return annotations.filter(state=Annotation.State.OPEN, revision=0).exclude(leased_until__gt=timezone.now())


def request_second_opinions(project: Project) -> None:
    """Open as many as the share is short of. The documents are drawn by content hash, so at random."""
    percent = project.settings_for(AgreementSettings).percent_labelled_twice
    if not percent:
        return
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        finished = canonical_annotations().filter(document__project=project, state=Annotation.State.FINISHED)
        second = second_opinions(project)
        owed = finished.count() * percent // 100 - second.exclude(state=Annotation.State.SKIPPED).count()
        if owed > 0:
            once = finished.exclude(Exists(second.filter(document=OuterRef("document")))).order_by("document__sha256")
            Annotation.objects.bulk_create(
                Annotation(document_id=document, reading_id=reading, purpose=Annotation.Purpose.SECOND)
                for document, reading in once.values_list("document", "reading")[:owed]
            )


@transaction.atomic
def set_share_labelled_twice(project: Project, percent: int) -> None:
    """Second opinions that nobody has begun are drawn anew."""
    project.store_settings(AgreementSettings(percent))
    not_begun(second_opinions(project)).delete()
    request_second_opinions(project)
