"""Companies, and how their authors and templates changed over the years."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from annexa.access import get_project
from annexa.models import Role
from clustering.companies import CHANGED, changes_in, histories, loyalty_of, write_changes
from clustering.forms import ListForm
from clustering.models import Subcluster
from clustering.views.downloads import csv_download
from clustering.views.overview import ROWS_A_PAGE
from clustering.views.sheets import with_thumbnails

_MOST_THUMBNAILS = 30


@require_safe
def companies(request: HttpRequest, project_id: int, only_changes: bool = False) -> HttpResponse:
    project = get_project(request, project_id)
    wanted, everyone = ListForm.values(request.GET)["q"], project.companies.all()
    found = everyone.filter(Q(name__icontains=wanted) | Q(number__icontains=wanted)) if wanted else everyone
    found = found.filter(CHANGED) if only_changes else found
    page = Paginator(found.order_by("name", "pk"), ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "wanted": wanted, "loyalty": loyalty_of(everyone), "only_changes": only_changes}
    if only_changes:
        filings = project.documents.filter(company_id__in=[company.number for company in page])
        changes = {history[0].company_id: changes_in(history) for history in histories(filings)}
        listed = [(company, change) for company in page for change in changes.get(company.number, ())]
        ids = {filing.subcluster for _, change in listed for filing in (change.before, change.after)}
        authors = Subcluster.objects.select_related("cluster").in_bulk(ids)
        context["changes"] = [
            (company, change, authors.get(change.before.subcluster), authors.get(change.after.subcluster))
            for company, change in listed
        ]
    return render(request, "clustering/companies.html", context)


@require_safe
def changes_file(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    return csv_download("author-changes.csv", lambda output: write_changes(project, output))


@require_safe
def company(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    """Found by any of its filings, since a company's number is the user's text."""
    project = get_project(request, project_id)
    number = get_object_or_404(project.documents.read(), pk=document_id).company_id
    if (history := next(histories(project.documents.filter(company_id=number)), None)) is None:
        raise Http404("This document's company is not known.")
    changes = {change.after.id: change.kind for change in changes_in(history)}
    authors = Subcluster.objects.select_related("cluster").in_bulk({filing.subcluster for filing in history} - {None})
    thumbnails = with_thumbnails([filing.id for filing in history[-_MOST_THUMBNAILS:]])
    context = {
        "number": number,
        "name": next((filing.company_name for filing in reversed(history) if filing.company_name), number),
        "change_count": len(changes),
        "filings": [(f, authors.get(f.subcluster), changes.get(f.id), thumbnails.get(f.id)) for f in history],
    }
    return render(request, "clustering/company.html", context)
