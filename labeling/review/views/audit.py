from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.models import Role
from labeling.models import Annotation
from labeling.review import audit
from labeling.review.excerpts import Excerpts
from labeling.review.forms import SampleForm, valid
from labeling.review.second_opinions import not_begun

_PAGE_SIZE = 25
_MISTAKES_SHOWN = 20


def overview(request: HttpRequest, project_id: int) -> HttpResponse:
    project, user = get_project(request, project_id, Role.REVIEWER), signed_in(request)
    comparisons, types = audit.compare(project), project.entity_types.in_bulk()
    sample = audit.audits_of(project).select_related("document", "user").defer("checked").order_by("pk")
    still_open = sample.filter(state=Annotation.State.OPEN)
    held_by_another = Q(leased_until__gt=timezone.now()) & ~Q(leased_to=user)
    mistakes = [
        (each.document_id, key, verdict)
        for each in comparisons
        for verdict, keys in (("silent", each.silent), ("wrong", each.wrong), ("missed", each.missed - each.silent))
        for key in sorted(keys)
    ]
    mistakes.sort(key=lambda mistake: mistake[2] == "missed")
    excerpts = Excerpts(project, [pk for pk, _, _ in mistakes[:_MISTAKES_SHOWN]], request.path)
    context = {
        "form": SampleForm(),
        "report": audit.report_on(project, comparisons),
        "page": Paginator(sample, _PAGE_SIZE).get_page(request.GET.get("page")),
        "open_count": still_open.count(),
        "skipped_count": sample.filter(state=Annotation.State.SKIPPED).count(),
        "unstarted": not_begun(sample).exists(),
        "next_audit": still_open.filter(Q(user=None) | Q(user=user)).exclude(held_by_another).first(),
        "mistake_count": len(mistakes),
        "mistakes": [
            (types[key[0]], verdict, excerpts.of(pk, *key[1:])) for pk, key, verdict in mistakes[:_MISTAKES_SHOWN]
        ],
    }
    return render(request, "labeling/review/audit.html", context)


@require_POST
def draw(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    drawn = audit.draw_sample(project, valid(SampleForm(request.POST))["count"])
    messages.success(request, f"Drew {drawn} document{pluralize(drawn)} at random.")
    return redirect("audit", project_id)


@require_POST
def withdraw(request: HttpRequest, project_id: int) -> HttpResponse:
    audit.withdraw_unstarted(get_project(request, project_id, Role.REVIEWER))
    return redirect("audit", project_id)
