"""A document's pages: their kinds, and reading them again."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from annexa.access import get_project
from annexa.errors import Refusal
from annexa.models import Job
from ingest.models import Document
from ingest.pages import READ_AGAIN_JOB, request_reading_again, set_page_kind
from ingest.readers.settings import LANGUAGE_NAMES
from ingest.reading import PageKind

PAGES_AT_ONCE = 100


class PagesForm(forms.Form):
    pages = forms.TypedMultipleChoiceField(coerce=int, required=False)
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in PageKind], required=False)
    language = forms.ChoiceField(choices=list(LANGUAGE_NAMES.items()), required=False)

    def __init__(self, request: HttpRequest, document: Document) -> None:
        super().__init__(request.POST)
        self.fields["pages"].choices = [(n, n) for n in range(1, document.page_count + 1)]  # type: ignore[attr-defined]


@require_http_methods(["GET", "HEAD", "POST"])
def document_pages(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    document = get_object_or_404(project.documents.read(), pk=document_id)
    if request.method == "POST":
        _change_pages(request, document)
        return redirect(request.get_full_path())

    job = project.jobs.filter(function=READ_AGAIN_JOB, arguments__document_id=document.pk).order_by("pk").last()
    if "HX-Request" in request.headers:
        # The page polls while the job runs, and loads anew when it has ended.
        return HttpResponse(status=204, headers={} if job and job.active else {"HX-Refresh": "true"})
    filing = document.filing()
    page = Paginator(filing.reading.pages, PAGES_AT_ONCE).get_page(request.GET.get("page"))
    sheets = []
    for sheet in page:
        confidence = filing.reading.confidence[filing.reading.page == sheet.number]
        sheets.append(
            {
                "page": sheet,
                "kind": filing.page_kinds[sheet.number - 1],
                "language": LANGUAGE_NAMES.get(sheet.language, sheet.language),
                "confidence": round(float(confidence.mean())) if len(confidence) else None,
                "height": round(240 * sheet.height / sheet.width),
            }
        )
    context = {
        "document": document,
        "page": page,
        "sheets": sheets,
        "kinds": list(PageKind),
        "languages": LANGUAGE_NAMES,
        "job": job,
        "failed": job and job.state == Job.State.FAILED,
    }
    return render(request, "ingest/pages.html", context)


def _change_pages(request: HttpRequest, document: Document) -> None:
    form = PagesForm(request, document)
    if not form.is_valid():
        raise Refusal("Choose among the pages, kinds and languages that are offered.")
    pages, kind = form.cleaned_data["pages"], form.cleaned_data["kind"]
    if kind:
        set_page_kind(document, pages, PageKind(kind))
        which = f"Page {pages[0]} is" if len(pages) == 1 else f"{len(pages)} pages are"
        messages.success(request, f"{which} now marked as {kind}. Clusters and labels follow in the background.")
    else:
        request_reading_again(document, pages, form.cleaned_data["language"])
