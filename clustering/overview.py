"""A project's clusters in figures."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from annexa.models import Job, Project
from clustering.models import HIGH_CONFIDENCE, Placement, Subcluster


def set_aside(project: Project) -> QuerySet[Placement]:
    # With a join, SQLite would start from the project's many documents instead of the few placements.
    return Placement.objects.filter(Exists(project.documents.filter(pk=OuterRef("pk"))), cluster=None)


def is_clustering(project: Project) -> bool:
    active = project.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    return active.filter(function="labeling.workflow.follow_documents").exists()


def counts_of(project: Project) -> dict[str, int]:
    return {
        "clusters": project.clusters.count(),
        "subclusters": Subcluster.objects.filter(cluster__project=project).count(),
        "set_aside": set_aside(project).count(),
    }


@dataclass(frozen=True)
class Overview:
    """The paper's Table 6. Only clusters of two or more documents count as shared or as confident."""

    clusters: int
    authors: int
    alone: int
    shared_clusters: int
    shared_documents: int
    confident_clusters: int
    confident_documents: int
    set_aside: int

    @property
    def documents(self) -> int:
        return self.alone + self.shared_documents + self.set_aside


def overview_of(project: Project) -> Overview:
    shared = Q(size__gt=1)
    confident = shared & Q(confidence__gt=HIGH_CONFIDENCE)
    figures = project.clusters.aggregate(
        clusters=Count("pk"),
        all_authors=Sum("authors", default=0),
        alone=Count("pk", filter=~shared),
        shared_clusters=Count("pk", filter=shared),
        shared_documents=Sum("size", filter=shared, default=0),
        confident_clusters=Count("pk", filter=confident),
        confident_documents=Sum("size", filter=confident, default=0),
    )
    return Overview(authors=figures.pop("all_authors"), set_aside=set_aside(project).count(), **figures)
