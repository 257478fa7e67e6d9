"""All of a project's clusters, and the documents that are in none."""

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annexa.access import get_project
from annexa.models import Project
from clustering.charts import size_bars
from clustering.forms import ListForm
from clustering.models import Cluster, Level
from clustering.near_pairs import waiting_pairs
from clustering.overview import is_clustering, overview_of, set_aside
from ingest.masking import fold

ROWS_A_PAGE = 50
# Each column with its first order.
_ORDERS = {"name": "name", "language": "language", "size": "-size", "authors": "-authors", "confidence": "-confidence"}


def matching_clusters(project: Project, wanted: str) -> QuerySet[Cluster]:
    """By name, number or headings, or by the name of one of its documents or companies."""
    if not wanted:
        return project.clusters.all()
    number = wanted.casefold().removeprefix("cluster").strip()
    if number.isdecimal() and len(number) < 18 and (numbered := project.clusters.filter(pk=int(number))).exists():
        return numbered
    documents = project.documents.filter(Q(name__icontains=wanted) | Q(company_name__icontains=wanted))
    holding = Q(pk__in=documents.values("placement__cluster"))
    return project.clusters.filter(Q(name__icontains=wanted) | Q(folded_outline__contains=fold(wanted)) | holding)


def _reversed(order: str) -> str:
    return order[1:] if order.startswith("-") else f"-{order}"


@require_safe
def clusters(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    asked = ListForm.values(request.GET)
    order = asked["sort"] if asked["sort"].removeprefix("-") in _ORDERS else "-size"
    # Clusters without a name of their own go last.
    found = matching_clusters(project, asked["q"]).annotate(unnamed=Q(name=""))
    ids = found.order_by(*["unnamed"] * order.endswith("name"), order, "-size", "pk").values_list("pk", flat=True)
    page = Paginator(list(ids), ROWS_A_PAGE).get_page(request.GET.get("page"))
    shown = project.clusters.in_bulk(list(page))
    overview = overview_of(project)
    context = {
        "overview": overview,
        "bars": size_bars(project.clusters.values_list("size").annotate(Count("pk"))),
        "page": page,
        "rows": [shown[pk] for pk in page if pk in shown],
        "wanted": asked["q"],
        "order": order,
        "next_orders": {name: _reversed(order) if order.endswith(name) else first for name, first in _ORDERS.items()},
        "unplaced": project.documents.read().count() - overview.documents,
        "running": is_clustering(project),
        "near_pairs": waiting_pairs(project, Level.CLUSTER).exists(),
    }
    return render(request, "clustering/clusters.html", context)


@require_safe
def documents_set_aside(request: HttpRequest, project_id: int) -> HttpResponse:
    placements = set_aside(get_project(request, project_id)).select_related("document").order_by("document__name")
    page = Paginator(placements, ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "clustering/set_aside.html", {"page": page})
