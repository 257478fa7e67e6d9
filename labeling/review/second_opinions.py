"""Has a share of the finished documents labelled again, blind, by someone else."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef

from annexa.models import Project
from labeling.lookup import canonical_annotations
from labeling.models import Annotation


@dataclass(frozen=True)
class AgreementSettings:
    percent_labelled_twice: int = 0


def request_second_opinions(project: Project) -> None:
    """Open as many as the share is short of. The documents are drawn by content hash, so at random."""
    percent = project.settings_for(AgreementSettings).percent_labelled_twice
    if not percent:
        return
    with transaction.atomic():
        Project.objects.select_for_update().get(pk=project.pk)
        finished = canonical_annotations().filter(document__project=project, state=Annotation.State.FINISHED)
        second = Annotation.objects.filter(purpose=Annotation.Purpose.SECOND, document__project=project)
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
    Annotation.objects.filter(
        document__project=project, purpose=Annotation.Purpose.SECOND, state=Annotation.State.OPEN, user=None, revision=0
    ).delete()
    request_second_opinions(project)
