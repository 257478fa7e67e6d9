"""Why a document stands where it does, and what in it is its own."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from annexa.access import get_project
from clustering.boilerplate import boilerplate_in
from clustering.features import describe_features
from clustering.models import Placement
from clustering.portraits import Portrait
from clustering.rules import decisions_placing
from clustering.stored_features import FeatureStore
from clustering.views.sheets import annex_pages, sheets_of
from ingest.models import Document, with_filings
from ingest.reading import Filing

_PAGES_AT_ONCE = 6
_PEERS = 12


def _peers(document: Document, placement: Placement) -> tuple[str, list[Document]]:
    """Filings for other companies: by the same author, or failing that of the same template."""
    others = Document.objects.exclude(pk=document.pk).order_by("sha256")
    if document.company_id:
        others = others.exclude(company_id=document.company_id)
    if peers := list(others.filter(placement__subcluster=placement.subcluster_id)[:_PEERS]):
        return "author", peers
    return "template", list(others.filter(placement__cluster=placement.cluster_id)[:_PEERS])


def _boilerplate(document: Document, filing: Filing, placement: Placement) -> dict[str, Any]:
    whose, peers = _peers(document, placement)
    if not peers:
        return {}
    spans = boilerplate_in(filing, [peer for _, peer in with_filings(peers)])
    share = sum(end - start for start, end in spans) / filing.in_annex.sum()
    return {"whose": whose, "peers": len(peers), "spans": spans, "share": share}


@require_safe
def document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    document = get_object_or_404(project.documents.read(), pk=document_id)
    filing = document.filing()
    placement = Placement.objects.select_related("cluster", "subcluster").filter(document=document).first()
    page = Paginator(annex_pages(filing.page_kinds), _PAGES_AT_ONCE).get_page(request.GET.get("page"))
    context: dict[str, Any] = {"document": document, "placement": placement, "page": page, "boilerplate": {}}
    if placement and placement.cluster and placement.subcluster and placement.revision == document.revision:
        features, texts = FeatureStore(), describe_features(filing)
        context |= {
            "template": Portrait(placement.cluster, features, texts).likeness_of(document.pk),
            "author": Portrait(placement.subcluster, features, texts).likeness_of(document.pk),
            "decisions": decisions_placing(project, document.pk),
            "boilerplate": _boilerplate(document, filing, placement),
        }
    context["sheets"] = sheets_of(document, filing, page, {"boilerplate": context["boilerplate"].get("spans", [])})
    return render(request, "clustering/document.html", context)
