from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annexa.access import get_project, signed_in
from annexa.errors import Conflict
from annexa.models import Role
from labeling.annotation import edits
from labeling.models import Dismissal
from labeling.review import conflicts
from labeling.review.excerpts import Excerpts
from labeling.review.forms import ConflictForm, ConflictUndoForm, valid

_PAGE_SIZE = 10


def conflict_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    found = conflicts.open_conflicts(project).select_related("entity_type", "other_entity_type")
    page = Paginator(found, _PAGE_SIZE).get_page(request.GET.get("page"))
    excerpts = Excerpts(project, [pk for c in page for pk in (c.document_id, c.other_document_id)], request.path)
    rows = [
        (c, excerpts.of(c.document_id, c.start, c.end), excerpts.of(c.other_document_id, c.other_start, c.other_end))
        for c in page
    ]
    return render(request, "labeling/review/conflicts.html", {"page": page, "rows": [row for row in rows if all(row)]})


@require_POST
def resolve(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    wanted = valid(ConflictForm(request.POST))
    side = wanted.pop("side")
    # Each pass of propagation writes the rows anew, so a conflict is named by what it is about.
    conflict = conflicts.open_conflicts(project).filter(**wanted).first()
    if not conflict:
        raise Conflict("That conflict has been settled or has changed meanwhile.")
    if side == "both":
        done = f"dismissed={conflicts.dismiss(signed_in(request), conflict).pk}"
    else:
        done = f"edit={conflicts.follow_side(project, signed_in(request), conflict, side == 'first')}"
    return redirect(f"{reverse('conflicts', args=[project_id])}?{done}")


@require_POST
def undo(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    wanted = valid(ConflictUndoForm(request.POST))
    if wanted["dismissed"]:
        get_object_or_404(Dismissal, document__project=project, pk=wanted["dismissed"]).delete()
    else:
        edits.undo(project, signed_in(request), wanted["edit"])
    return redirect("conflicts", project_id)
