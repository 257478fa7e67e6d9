"""The page of all that waits for a reviewer's eye: flags, skipped documents and stray labels."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annexa.access import get_project
from annexa.models import Role
from labeling.annotation.flags import resolve_flag
from labeling.models import Annotation, Flag, StrayLabel

_ROWS = 50


@require_safe
def flag_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    lists = {
        "flags": Flag.objects.filter(document__project=project, resolved=None).select_related("document", "made_by"),
        "skipped": Annotation.objects.filter(document__project=project, state=Annotation.State.SKIPPED).select_related(
            "document", "user"
        ),
        "strays": StrayLabel.objects.filter(entity_type__project=project).select_related(
            "annotation__document", "entity_type"
        ),
    }
    pages = {name: Paginator(rows.order_by("pk"), _ROWS) for name, rows in lists.items()}
    shown = request.GET.get("show", "")
    if shown not in pages:
        shown = next((name for name in pages if pages[name].count), "flags")
    context = {"shown": shown, "lists": pages, "page": pages[shown].get_page(request.GET.get("page"))}
    return render(request, "labeling/flags.html", context)


@require_POST
def resolve(request: HttpRequest, project_id: int, flag_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    resolve_flag(get_object_or_404(Flag, document__project=project, pk=flag_id))
    return redirect("flags", project_id)


@require_POST
def dismiss_stray(request: HttpRequest, project_id: int, stray_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    get_object_or_404(StrayLabel, entity_type__project=project, pk=stray_id).delete()
    return redirect("flags", project_id)
