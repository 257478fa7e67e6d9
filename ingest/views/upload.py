"""The upload page: files in, and what became of them."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annexa.access import get_project
from annexa.errors import Refusal
from annexa.models import Job, Project, Role
from ingest import intake
from ingest.metadata.apply import forget_unmatched_rows
from ingest.models import DocumentQuerySet
from ingest.readers.settings import LANGUAGE_NAMES, MAX_FILE_BYTES, MAX_PAGES, ReadingSettings
from ingest.sources import files_uploaded

ROWS_AT_ONCE = 50


class LanguagesForm(forms.Form):
    languages = forms.MultipleChoiceField(choices=list(LANGUAGE_NAMES.items()), widget=forms.CheckboxSelectMultiple)


@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    if request.method == "POST":
        receipt = intake.take_in(project, files_uploaded(request.FILES.getlist("files"), request.POST.getlist("names")))
        counted = {
            "already_read": receipt.already_read,
            "ignored": receipt.ignored,
            "metadata_rows": receipt.table_rows,
        }
        return JsonResponse({name: len(each) for name, each in counted.items()})
    languages = project.settings_for(ReadingSettings).languages
    context = {
        "form": LanguagesForm(initial={"languages": languages}),
        "languages": [LANGUAGE_NAMES.get(code, code) for code in languages],
        "max_file_bytes": MAX_FILE_BYTES,
        "max_file_megabytes": MAX_FILE_BYTES // 2**20,
        "max_pages": MAX_PAGES,
    }
    return render(request, "ingest/upload.html", context | _status(request, project))


@require_safe
def upload_status(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    return render(request, "ingest/_status.html", _status(request, project))


def _status(request: HttpRequest, project: Project) -> dict[str, Any]:
    counts = dict(project.documents.values_list("state").annotate(Count("pk")))
    rows = project.metadata_rows.aggregate(all=Count("pk"), matched=Count("document"))
    counts |= {"rows": rows["all"], "matched": rows["matched"], "unmatched": rows["all"] - rows["matched"]}
    lists: dict[str, QuerySet[Any]] = {
        "refused": project.documents.refused(),
        "duplicate": project.documents.duplicates().select_related("same_as"),
        "unmatched": project.metadata_rows.filter(document=None),
    }
    # Rows are paired when the reading ends, and until then would be reported in vain.
    if counts.get("waiting"):
        counts["unmatched"] = 0
    filled = [name for name in lists if counts.get(name)]
    shown = next((name for name in (request.GET.get("list"), *filled) if name in filled), None)
    jobs = project.jobs.filter(function=intake.READING_JOB).order_by("-pk")
    job = jobs.filter(state=Job.State.RUNNING).first() or jobs.first()
    return {
        "counts": counts,
        "job": job,
        "shown": shown,
        "page": shown and Paginator(lists[shown].order_by("name"), ROWS_AT_ONCE).get_page(request.GET.get("page")),
    }


def _one_or_all(request: HttpRequest, documents: DocumentQuerySet) -> DocumentQuerySet:
    if "document" not in request.POST:
        return documents
    pk = request.POST["document"]
    return documents.filter(pk=get_object_or_404(documents, pk=pk if pk.isdecimal() and len(pk) < 19 else 0).pk)


def _back(project: Project, shown: str = "") -> HttpResponse:
    return redirect(reverse("upload", args=[project.pk], query={"list": shown} if shown else None))


@require_POST
def retry(request: HttpRequest, project_id: int) -> HttpResponse:
    """Also takes up a reading that was cancelled or has failed."""
    project = get_project(request, project_id, Role.MANAGER)
    if "resume" in request.POST:
        intake.queue_reading(project)
    elif not intake.retry(project, _one_or_all(request, project.documents.refused())):
        raise Refusal("Annexa kept no copy to try again. Mend the files and drop them here.")
    return _back(project)


@require_POST
def dismiss(request: HttpRequest, project_id: int) -> HttpResponse:
    """Remove refused files, duplicates or unmatched rows from their list."""
    from ingest.removal import delete_documents

    project = get_project(request, project_id, Role.MANAGER)
    shown = request.POST.get("list", "")
    if shown == "unmatched":
        forget_unmatched_rows(project)
    elif shown in ("refused", "duplicate"):
        delete_documents(project, _one_or_all(request, project.documents.filter(state=shown)))
    else:
        raise Refusal("There is no such list.")
    return _back(project, shown)


@require_POST
def reading_settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    form = LanguagesForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose at least one language.")
    project.store_settings(
        replace(project.settings_for(ReadingSettings), languages=tuple(form.cleaned_data["languages"]))
    )
    messages.success(request, "The languages are saved. They hold for the files that are read from now on.")
    return _back(project)
