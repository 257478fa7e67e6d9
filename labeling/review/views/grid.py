from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.models import Role
from labeling.annotation import edits
from labeling.models import EntityType
from labeling.review import decisions, drift, values
from labeling.review.excerpts import Excerpt, Excerpts
from labeling.review.forms import DecisionForm, GridForm, UndoForm, valid
from labeling.review.values import Value

_CLUSTERS_LISTED = 100
_SINGLY = {"labelled": drift.labels_singly, "unlabelled": drift.copies_singly}


@dataclass(frozen=True)
class Card:
    value: Value
    count: int
    entity_type: EntityType
    excerpt: Excerpt
    source: Excerpt | None


def grid(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    wanted = valid(GridForm(request.GET))
    types = {kind.pk: kind for kind in project.entity_types.all()}
    cluster = wanted["cluster"] and get_object_or_404(project.clusters, pk=wanted["cluster"])
    type_id = wanted["type"] and get_object_or_404(project.entity_types, pk=wanted["type"]).pk
    if not type_id and not cluster:
        type_id = values.first_type_to_review(project, list(types), wanted["only"])
    scope = values.Scope(project, type_id, wanted["cluster"], wanted["only"], wanted["text"])
    if scope.text:
        screen_of = _SINGLY.get(wanted["kind"], values.doubtful_first)
    else:
        screen_of = drift.strings_first if wanted["people"] else values.doubtful_first
    screen = screen_of(scope, wanted["after"])

    pictured = [group[0] for group in screen.groups]
    document_ids = [value.document_id for value in pictured + screen.upcoming]
    excerpts = Excerpts(project, document_ids + [v.source_document_id for v in pictured], request.get_full_path())
    cards, members = [], []
    for group in screen.groups:
        value = group[0]
        if excerpt := excerpts.of(value.document_id, value.start, value.end):
            source = excerpts.of(value.source_document_id, value.source_start, value.source_end)
            cards.append(Card(value, len(group), types[value.type_id], excerpt, source))
            members.append([[each.document_id, each.reading_id, each.start, each.end] for each in group])
    upcoming = (excerpts.of(value.document_id, value.start, value.end) for value in screen.upcoming)
    clusters = list(project.clusters.order_by("-size", "pk")[:_CLUSTERS_LISTED])
    later_types = [pk for pk in types if type_id and pk > type_id]
    context = {
        "scope": scope,
        "people": wanted["people"],
        "types": types.values(),
        "clusters": clusters if not cluster or cluster in clusters else [cluster, *clusters],
        "cards": cards,
        "kind": wanted["kind"],
        "more_copies": screen.more_copies,
        "data": {"members": members, "upcoming": [each.image_url for each in upcoming if each]},
        "after": screen.after and "_".join(map(str, screen.after)),
        "next_type": types[later_types[0]] if later_types else None,
    }
    return render(request, "labeling/review/grid.html", context)


@require_POST
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    form = DecisionForm(request.POST)
    uid = valid(form)["uid"]
    return JsonResponse({"uid": decisions.decide(project, signed_in(request), form.operations(), form.readings(), uid)})


@require_POST
def undo(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    uid = valid(UndoForm(request.POST))["uid"]
    # Derived from the edit's own, so that an undo which is sent twice is made once.
    return JsonResponse({"uid": edits.undo(project, signed_in(request), uid, f"undo-{uid}"[:64])})
