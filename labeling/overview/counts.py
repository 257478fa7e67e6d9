"""Where a project stands, in a fixed number of queries."""

from dataclasses import dataclass

from django.db.models import Count

from annexa.models import Project
from clustering.models import Placement
from ingest.models import Document
from labeling.models import Annotation, Forecast, Label, Propagation, Proposal
from labeling.selection.outlook import Outlook


@dataclass(frozen=True)
class Counts:
    documents: int  # those that were read
    waiting: int
    refused: int
    duplicates: int
    unclustered: int
    clusters: int
    entity_types: int
    queued: int
    finished: int
    labels: int
    propagated: int
    suggested: int
    propagation_has_run: bool
    coverage: float
    next_gain: float  # the coverage that each of the next few documents adds, on average


def count_project(project: Project) -> Counts:
    states = dict(project.documents.values_list("state").annotate(Count("pk")).order_by())
    read = states.get(Document.State.READ, 0)
    canonical = Annotation.objects.filter(document__project=project, purpose=Annotation.Purpose.CANONICAL)
    types = list(project.entity_types.values_list("pk", flat=True))
    proposals = Proposal.objects.filter(entity_type__in=types)
    forecast = Forecast.objects.filter(project=project).only("curve", "finished").first()
    outlook = Outlook(forecast.curve, forecast.finished) if forecast and forecast.curve else None
    return Counts(
        documents=read,
        waiting=states.get(Document.State.WAITING, 0),
        refused=states.get(Document.State.REFUSED, 0),
        duplicates=states.get(Document.State.DUPLICATE, 0),
        unclustered=max(0, read - Placement.objects.filter(document__project=project).count()),
        clusters=project.clusters.filter(size__gt=0).count(),
        entity_types=len(types),
        queued=project.queue_entries.count(),
        finished=canonical.filter(state=Annotation.State.FINISHED).count(),
        labels=Label.objects.filter(annotation__in=canonical).count(),
        # SQLite uses the index for IN, but not for a bare boolean column.
        propagated=proposals.filter(suggestion__in=[False]).count(),
        suggested=proposals.filter(suggestion__in=[True]).count(),
        propagation_has_run=Propagation.objects.filter(document__project=project).exists(),
        coverage=outlook.coverage if outlook else 0.0,
        next_gain=outlook.next_gain / max(outlook.next_count, 1) if outlook else 1.0,
    )
