"""Takes reviewers' decisions, from a form or a script, and lists them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annexa.access import get_project, signed_in
from annexa.models import Project, Role
from annexa.views.problems import wants_json
from clustering import decisions
from clustering.forms import DecisionForm
from clustering.models import Decision, groups_in
from clustering.near_pairs import waiting_counts
from clustering.standings import successor_of
from clustering.views.overview import ROWS_A_PAGE


def _answer(project: Project, decision: Decision | None) -> JsonResponse:
    waiting = waiting_counts(project)
    return JsonResponse({"decision": decision and decision.pk, "summary": str(decision or ""), "waiting": waiting})


@require_POST
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    asked = DecisionForm.values(request.POST)
    level, first, second = asked["level"], asked["first"], asked["second"]
    who = project, signed_in(request), level
    match asked["action"]:
        case "merge":
            decision = decisions.merge(*who, first, second)
        case "keep_apart":
            decision = decisions.keep_apart(*who, first, second)
        case "split":
            decision = decisions.split_off(*who, first, asked["documents"])
        case "move":
            decision = decisions.move(*who, first, asked["documents"], second)
        case "confirm":
            decision = decisions.confirm(*who, first)
        case "rename":
            decision = decisions.rename(*who, first.id, asked["name"], first.revision)
        case action:
            decisions.skip_pair(project, level, first.id, second.id, undo=action == "unskip")
            return _answer(project, None)
    if wants_json(request):
        return _answer(project, decision)
    messages.success(request, f"{decision}. The log of decisions can undo it.")
    group = groups_in(project, level).filter(pk=first.id).first() or successor_of(project, level, first.id)
    return redirect(group) if group else redirect("clusters", project_id)


@require_POST
def undo(request: HttpRequest, project_id: int, decision_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    get_object_or_404(project.decisions.only("pk"), pk=decision_id)
    decision = decisions.undo(project, signed_in(request), decision_id)
    if wants_json(request):
        return _answer(project, decision)
    messages.success(request, f"Undone: {decision}.")
    return redirect("cluster-decisions", project_id)


@require_safe
def log(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    made = project.decisions.select_related("made_by", "undone_by").defer("groups", "renamed").order_by("-pk")
    page = Paginator(made, ROWS_A_PAGE).get_page(request.GET.get("page"))
    waiting = waiting_counts(project)
    return render(request, "clustering/decisions.html", {"page": page, "waiting": waiting})
