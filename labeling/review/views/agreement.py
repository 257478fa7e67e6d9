from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.models import Role
from labeling.models import Annotation, Settlement
from labeling.review import agreement
from labeling.review.excerpts import Excerpts
from labeling.review.forms import SettleForm, ShareForm, valid
from labeling.review.second_opinions import AgreementSettings, second_opinions, set_share_labelled_twice

_PAGE_SIZE = 10


def overview(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    pairs, types = agreement.pairs_of(project), project.entity_types.in_bulk()
    unsettled = [(pair.document_id, difference) for pair in pairs for difference in pair.unsettled]
    page = Paginator(unsettled, _PAGE_SIZE).get_page(request.GET.get("page"))
    document_ids = [pk for pk, _ in page]
    excerpts = Excerpts(project, document_ids, request.path)
    annotations = Annotation.objects.filter(document__in=document_ids)
    authors = {
        (pk, purpose): name for pk, purpose, name in annotations.values_list("document", "purpose", "user__username")
    }
    rows = [
        {
            "difference": difference,
            "document_id": pk,
            "sides": [
                {
                    "name": name,
                    "author": authors.get((pk, purpose)),
                    "labels": [(types[type_id], excerpts.of(pk, start, end)) for type_id, start, end in keys],
                    "stretch": excerpts.of(pk, difference.start, difference.end),
                }
                for name, purpose, keys in (
                    ("first", Annotation.Purpose.CANONICAL, difference.first),
                    ("second", Annotation.Purpose.SECOND, difference.second),
                )
            ],
        }
        for pk, difference in page
    ]
    percent = project.settings_for(AgreementSettings).percent_labelled_twice
    states = Counter(second_opinions(project).values_list("state", flat=True))
    settlements = Settlement.objects.filter(second_opinion__document__project=project, made_by=signed_in(request))
    context = {
        "form": ShareForm(initial={"percent": percent}),
        "percent": percent,
        "compared": len(pairs),
        "waiting": states[Annotation.State.OPEN],
        "by_type": agreement.agreement_by_type(project, pairs),
        "page": page,
        "rows": rows,
        "last_settled": settlements.order_by("pk").last(),
    }
    return render(request, "labeling/review/agreement.html", context)


@require_POST
def set_share(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    set_share_labelled_twice(project, valid(ShareForm(request.POST))["percent"])
    messages.success(request, "Saved.")
    return redirect("agreement", project_id)


@require_POST
def settle(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    document, wanted = get_object_or_404(project.documents, pk=document_id), valid(SettleForm(request.POST))
    at = wanted["passage"], wanted["start"], wanted["end"]
    agreement.settle(project, signed_in(request), document.pk, at, wanted["side"] == "second")
    return redirect("agreement", project_id)


@require_POST
def unsettle(request: HttpRequest, project_id: int, settlement_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    settlement = get_object_or_404(Settlement, second_opinion__document__project=project, pk=settlement_id)
    agreement.unsettle(project, signed_in(request), settlement)
    return redirect("agreement", project_id)
