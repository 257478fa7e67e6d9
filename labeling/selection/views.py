from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.errors import Refusal
from annexa.models import Role
from ingest.readers.settings import LANGUAGE_NAMES
from labeling import ranges
from labeling.lookup import canonical_annotations
from labeling.models import Forecast, UnknownPassage
from labeling.selection import routing
from labeling.selection.forms import SelectionForm
from labeling.selection.outlook import Outlook
from labeling.selection.passages import passages_for
from labeling.selection.settings import SelectionSettings
from labeling.workflow import change_settings, queue_changed

_PAGE_SIZE = 25
_MOST_MATCHES = 10


def queue(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    entries = routing.whole_queue(project).select_related("document__pin", "document__placement__cluster")
    page = Paginator(entries, _PAGE_SIZE).get_page(request.GET.get("page"))
    held = canonical_annotations().filter(document__in=[e.document_id for e in page], leased_until__gt=timezone.now())
    holders = dict(held.values_list("document", "leased_to__username"))
    forecast = Forecast.objects.filter(project=project).first()
    context = {
        "page": page,
        "rows": [(entry, ranges.size(entry.new_ranges), holders.get(entry.document_id)) for entry in page],
        "forecast": forecast,
        "outlook": forecast and forecast.documents and Outlook(forecast.curve, forecast.finished),
        "refreshing": routing.is_refreshing(project),
        "waiting": not page and routing.waiting_documents(project).exists(),
    }
    return render(request, "labeling/selection/queue.html", context)


@require_POST
def refresh(request: HttpRequest, project_id: int) -> HttpResponse:
    queue_changed(get_project(request, project_id))
    return redirect("queue", project_id)


def find_to_pin(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    wanted = request.GET.get("q", "").replace("\0", "").strip()
    matches = routing.waiting_documents(project).filter(name__icontains=wanted, pin=None).order_by("name")
    context = {"wanted": wanted, "matches": matches[:_MOST_MATCHES] if wanted else []}
    return render(request, "labeling/selection/_matches.html", context)


@require_POST
def pin(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    document = get_object_or_404(project.documents, pk=document_id)
    if "unpin" in request.POST:
        routing.unpin_document(project, document)
    else:
        routing.pin_document(project, signed_in(request), document)
    return redirect("queue", project_id)


def passages(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    page = Paginator(passages_for(project, signed_in(request)), _PAGE_SIZE).get_page(request.GET.get("page"))
    stored = UnknownPassage.objects.select_related("document", "entity_type").in_bulk([each.pk for each in page])
    rows = [(stored[each.pk], each.alike - 1) for each in page if each.pk in stored]
    return render(request, "labeling/selection/passages.html", {"page": page, "rows": rows})


def per_cluster(request: HttpRequest, project_id: int) -> HttpResponse:
    saving = request.method == "POST"
    project = get_project(request, project_id, Role.MANAGER if saving else Role.ANNOTATOR)
    settings = project.settings_for(SelectionSettings)
    form = SelectionForm(request.POST if saving else None, settings)
    if form.is_valid():
        change_settings(project, form.settings())
        messages.success(request, "Saved.")
        return redirect("selection-settings", project_id)
    effort = Forecast.objects.filter(project=project).values_list("effort", flat=True).first()
    context = {"form": form, "settings": settings, "effort": effort, "refreshing": routing.is_refreshing(project)}
    return render(request, "labeling/selection/per_cluster.html", context)


def languages(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    members = list(project.memberships.select_related("user").order_by("user__username"))
    if request.method == "POST":
        chosen = {m.pk: request.POST.getlist(f"member-{m.pk}") for m in members if f"shown-{m.pk}" in request.POST}
        if not {code for codes in chosen.values() for code in codes} <= LANGUAGE_NAMES.keys():
            raise Refusal("That is not a language that Annexa reads.")
        for membership_id, codes in chosen.items():
            routing.route_languages(project, membership_id, codes)
        messages.success(request, "Saved.")
        return redirect("queue-languages", project_id)
    counts = dict(project.documents.read().exclude(language="").values_list("language").annotate(Count("pk")))
    codes = sorted({*counts, *(code for member in members for code in member.languages)})
    columns = [(code, LANGUAGE_NAMES.get(code, code), counts.get(code, 0)) for code in codes]
    unrouted = [
        name
        for code, name, count in columns
        if count and members and all(member.languages and code not in member.languages for member in members)
    ]
    return render(
        request, "labeling/selection/languages.html", {"members": members, "columns": columns, "unrouted": unrouted}
    )
