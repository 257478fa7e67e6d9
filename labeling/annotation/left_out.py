"""Sections that nobody need read in any document of a cluster, such as a fund's list of holdings."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annexa.errors import Refusal
from annexa.models import Project
from clustering.models import Placement
from ingest.models import Document
from labeling import workflow
from labeling.annotation.sections import sections_of
from labeling.models import LeftOutSection


def left_out_titles(project: Project) -> dict[int, set[str]]:
    """By document id. One that has no cluster has only its own."""
    by_cluster, alone = defaultdict[int, set[str]](set), defaultdict[int, set[str]](set)
    rows = LeftOutSection.objects.filter(document__project=project)
    for document_id, cluster_id, title in rows.values_list("document", "document__placement__cluster", "title"):
        (by_cluster[cluster_id] if cluster_id else alone[document_id]).add(title)
    members = Placement.objects.filter(cluster__in=by_cluster).values_list("document", "cluster")
    return {**alone, **{document_id: by_cluster[cluster_id] for document_id, cluster_id in members}}


def left_out_in(document: Document) -> set[str]:
    return set(_decisions_for(document).values_list("title", flat=True))


def set_left_out(user: User, document: Document, title: str, left_out: bool) -> None:
    if not title or title not in {section.key for section in sections_of(document.filing())}:
        raise Refusal("Only a section with a heading can be left out.")
    with transaction.atomic():
        if left_out:
            LeftOutSection.objects.get_or_create(document=document, title=title, defaults={"made_by": user})
        else:
            _decisions_for(document).filter(title=title).delete()
        workflow.queue_changed(document.project)
        workflow.sources_changed(document.project)


def _decisions_for(document: Document) -> QuerySet[LeftOutSection]:
    cluster = Placement.objects.filter(document=document).values("cluster")
    return LeftOutSection.objects.filter(Q(document=document) | Q(document__placement__cluster__in=cluster))
