"""The pages for exports and imports."""

from dataclasses import replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.models import Role
from labeling.export import transfers
from labeling.export.forms import ExportForm, ImportForm
from labeling.export.options import FORMATS, ExportOptions
from labeling.models import Export

PAGE_SIZE = 20


def exports(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    form = ExportForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect("export", project_id, transfers.start_export(project, signed_in(request), form.options).pk)
    page = Paginator(project.exports.select_related("job", "user"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "formats": FORMATS, "page": page, "polling": any(one.active for one in page)}
    return render(request, "labeling/export/exports.html", context, status=400 if form.errors else 200)


def _get_export(request: HttpRequest, project_id: int, export_id: int) -> Export:
    return get_object_or_404(get_project(request, project_id, Role.MANAGER).exports, pk=export_id)


def export(request: HttpRequest, project_id: int, export_id: int) -> HttpResponse:
    return render(request, "labeling/export/export.html", {"export": _get_export(request, project_id, export_id)})


def download(request: HttpRequest, project_id: int, export_id: int) -> FileResponse:
    return transfers.download_response(_get_export(request, project_id, export_id))


def download_report(request: HttpRequest, project_id: int, export_id: int) -> HttpResponse:
    found = _get_export(request, project_id, export_id)
    headers = {"Content-Disposition": f'attachment; filename="{found.name}.report.json"'}
    return JsonResponse(found.report or {}, json_dumps_params={"indent": 2, "ensure_ascii": False}, headers=headers)


@require_POST
def export_again(request: HttpRequest, project_id: int, export_id: int) -> HttpResponse:
    earlier = _get_export(request, project_id, export_id)
    options = ExportOptions(**earlier.options)
    options = replace(options, leave_out=(*options.leave_out, *request.POST.getlist("leave_out")))
    return redirect("export", project_id, transfers.start_export(earlier.project, signed_in(request), options).pk)


@require_POST
def delete(request: HttpRequest, project_id: int, export_id: int) -> HttpResponse:
    found = _get_export(request, project_id, export_id)
    transfers.delete_export(found)
    messages.success(request, f"{found.name} was deleted.")
    return redirect("exports", project_id)


def imports(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        return redirect(
            "import", project_id, transfers.start_import(project, signed_in(request), **form.cleaned_data).pk
        )
    page = Paginator(project.imports.select_related("job", "user"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "polling": any(one.active for one in page)}
    return render(request, "labeling/export/imports.html", context, status=400 if form.errors else 200)


def import_report(request: HttpRequest, project_id: int, import_id: int) -> HttpResponse:
    found = get_object_or_404(get_project(request, project_id, Role.MANAGER).imports, pk=import_id)
    return render(request, "labeling/export/import.html", {"import": found})
