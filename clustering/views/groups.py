"""The page of a cluster, and of an author."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annexa.access import get_project
from annexa.models import Project, Role
from clustering.forms import ChoicesForm
from clustering.models import Cluster, Level, Subcluster, groups_in
from clustering.near_pairs import pairs_with
from clustering.portraits import Portrait
from clustering.standings import successor_of
from clustering.stored_features import FeatureStore
from clustering.views.overview import ROWS_A_PAGE, matching_clusters
from clustering.views.sheets import with_thumbnails
from ingest.models import Document

_AUTHORS_WITH_THUMBNAILS = 8
_THUMBNAILS_AN_AUTHOR = 3
_LEAST_TYPICAL = 4
_CHOICES = 8


def _forward(request: HttpRequest, project: Project, level: str, former_id: int) -> HttpResponse:
    if (successor := successor_of(project, level, former_id)) is None:
        raise Http404(f"This project has no such {Level(level).label}.")
    messages.info(request, f"The {Level(level).label} that you asked for is now part of {successor}.")
    return redirect(successor)


def _about(request: HttpRequest, level: str, group: Cluster | Subcluster) -> dict[str, Any]:
    portrait = Portrait(group, FeatureStore())
    members = group.placements.select_related("document", "subcluster").order_by("subcluster", "document__name")
    page = Paginator(members, ROWS_A_PAGE).get_page(request.GET.get("page"))
    odd = portrait.least_typical(min(_LEAST_TYPICAL, len(portrait.documents) // 2))
    thumbnails = with_thumbnails(odd)
    return {
        "level": level,
        "level_name": "cluster" if level == Level.CLUSTER else "author",
        "group": group,
        "traits": portrait.traits(),
        "least_typical": [(*thumbnails[pk], portrait.similarity[pk]) for pk in odd if pk in thumbnails],
        "page": page,
        "members": [(placement, portrait.similarity.get(placement.pk)) for placement in page],
    }


@require_safe
def cluster(request: HttpRequest, project_id: int, cluster_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    if (group := project.clusters.filter(pk=cluster_id).first()) is None:
        return _forward(request, project, Level.CLUSTER, cluster_id)
    authors = list(group.subclusters.order_by("-size", "pk"))
    samples = {
        author.pk: [author.typical_id] * bool(author.typical_id) for author in authors[:_AUTHORS_WITH_THUMBNAILS]
    }
    for pk, author in group.placements.filter(subcluster__in=samples).order_by("pk").values_list("pk", "subcluster"):
        if len(samples[author]) < _THUMBNAILS_AN_AUTHOR and pk not in samples[author]:
            samples[author].append(pk)
    thumbnails = with_thumbnails([pk for sample in samples.values() for pk in sample if pk])
    context = {
        "authors": [
            (author, [thumbnails[pk] for pk in samples[author.pk] if pk in thumbnails])
            for author in authors[:_AUTHORS_WITH_THUMBNAILS]
        ],
        "more_authors": authors[_AUTHORS_WITH_THUMBNAILS:],
    }
    return render(request, "clustering/cluster.html", context | _about(request, Level.CLUSTER, group))


@require_safe
def author(request: HttpRequest, project_id: int, subcluster_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    if (group := groups_in(project, Level.SUBCLUSTER).filter(pk=subcluster_id).first()) is None:
        return _forward(request, project, Level.SUBCLUSTER, subcluster_id)
    served = (
        Document.objects.filter(placement__subcluster=group)
        .exclude(company_id="")
        .values("company_id")
        .annotate(title=Max("company_name"), filings=Count("pk"), first=Min("year"), last=Max("year"), latest=Max("pk"))
    )
    context = {"served": served.order_by("title", "company_id")}
    return render(request, "clustering/author.html", context | _about(request, Level.SUBCLUSTER, group))


@require_safe
def choices(request: HttpRequest, project_id: int) -> HttpResponse:
    """The groups to merge with or move to: the nearest first, or those that a search finds."""
    project = get_project(request, project_id, Role.REVIEWER)
    asked = ChoicesForm.values(request.GET)
    level, wanted = asked["level"], asked["q"]
    if (group := groups_in(project, level).filter(pk=asked["first"]).first()) is None:
        raise Http404("This project has no such group.")
    (pairs,) = pairs_with(level, [group.pk])
    near = {pair.left + pair.right - group.pk: pair.similarity for pair in pairs.order_by("-similarity")[:_CHOICES]}
    offered = matching_clusters(project, wanted) if level == Level.CLUSTER else group.cluster.subclusters.all()
    others = offered.exclude(pk=group.pk).order_by("-size", "pk")
    found = {*others.filter(pk__in=near), *(others[:_CHOICES] if level == Level.CLUSTER else others)}
    rows = sorted(((other, near.get(other.pk)) for other in found), key=lambda row: (-(row[1] or 0), -row[0].size))
    return render(request, "clustering/_choices.html", {"rows": rows, "wanted": wanted, "level": level})
