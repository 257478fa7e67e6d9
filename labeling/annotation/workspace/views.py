"""The workspace's page, and the JSON that it exchanges with the server."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from django.contrib.staticfiles import finders
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from rest_framework.serializers import Serializer

from annexa.access import get_project, signed_in
from annexa.errors import Refusal
from annexa.models import Project, Role
from ingest.models import Document
from labeling.annotation import handout
from labeling.annotation.carry_over import carry_labels_over
from labeling.annotation.flags import flag_document
from labeling.annotation.leases import renew_lease
from labeling.annotation.left_out import set_left_out
from labeling.annotation.rights import is_reviewer
from labeling.annotation.workspace import saving
from labeling.annotation.workspace.payload import describe_document, describe_work, first_pages
from labeling.models import Annotation

_CONTEXT_TOKENS = 8
_SCRIPTS = "js/workspace"
# What main.js needs before it can ask for the document.
_FIRST_MODULES = ("dom", "outbox", "save_state", "server", "zoom")


@require_safe
@never_cache
def page(request: HttpRequest, project_id: int, document_id: int | None = None) -> HttpResponse:
    """Without a document, the page asks for the next one."""
    project = get_project(request, project_id)
    document = None if document_id is None else _get_document(project, document_id)
    back = request.GET.get("back", "")
    context = {"document": document, "back": back if url_has_allowed_host_and_scheme(back, None) else ""}
    return render(request, "labeling/workspace.html", context | {"modules": _modules()})


@require_safe
@never_cache
def session(request: HttpRequest, project_id: int) -> HttpResponse:
    """For a page that has outlived the sign-in with which it was loaded."""
    get_project(request, project_id)
    return _json({"user": signed_in(request).pk, "csrf": get_token(request)})


@require_POST
def take_next(request: HttpRequest, project_id: int) -> HttpResponse:
    project, user = get_project(request, project_id), signed_in(request)
    if not project.entity_types.exists():
        return _json({"nothing": "types"})
    annotation = handout.take_next(project, user)
    if not annotation:
        return _json({"nothing": "queue" if project.documents.filter(state=Document.State.READ).exists() else "files"})
    return _json(describe_document(project, user, _up_to_date(project, annotation)))


@require_safe
@never_cache
def upcoming(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    """The first pages to read of the document that will probably follow this one."""
    project, user = get_project(request, project_id), signed_in(request)
    annotation = handout.up_next(project, user, _get_document(project, document_id).pk)
    return _json(first_pages(annotation) if annotation else [])


@require_safe
@never_cache
def content(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    return _json(describe_document(project, signed_in(request), _get_annotation(request, project, document_id)))


@require_POST
def catch_up(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project, user = get_project(request, project_id), signed_in(request)
    annotation = _get_annotation(request, project, document_id)
    if "active" in request.GET:
        renew_lease(annotation, user)
    return _json(describe_work(project, user, annotation))


@require_POST
def edit(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    document = _get_document(project, document_id)
    try:
        return _json(saving.save_edit(project, signed_in(request), document, _read(request, saving.EditMessage)))
    except PermissionDenied as denial:
        return _json({"error": str(denial)}, status=403)


@require_POST
def flag(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    flag_document(
        project, signed_in(request), _get_document(project, document_id), **_read(request, saving.FlagMessage)
    )
    return _json({})


@require_POST
def leave_out(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    document = _get_document(get_project(request, project_id, Role.MANAGER), document_id)
    set_left_out(signed_in(request), document, **_read(request, saving.LeftOutMessage))
    return _json({})


@require_safe
def excerpt(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    """The words around a range: the context from which a label was propagated."""
    reading = _get_document(get_project(request, project_id), document_id).filing().reading
    at = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", request.GET.get("at", ""))
    start, end = map(int, at.groups()) if at else (0, 0)
    before = reading.text(max(start - _CONTEXT_TOKENS, 0), start)
    return _json([before, reading.text(start, end), reading.text(end, end + _CONTEXT_TOKENS)])


@require_safe
@never_cache
def reach(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    job = get_object_or_404(get_project(request, project_id).jobs, pk=job_id)
    return _json({"active": job.active, "reached": job.result.get("reached") if isinstance(job.result, dict) else None})


@cache
def _modules() -> list[tuple[str, str]]:
    """With their priorities. Left to itself, the browser would find them one level of imports after another."""
    others = {path.stem for path in Path(str(finders.find(_SCRIPTS))).glob("*.js")} - {"main", *_FIRST_MODULES}
    names = [*_FIRST_MODULES, *sorted(others)]
    return [(f"{_SCRIPTS}/{name}.js", "low" if name in others else "high") for name in names]


def _get_document(project: Project, document_id: int) -> Document:
    return get_object_or_404(project.documents, pk=document_id, state=Document.State.READ)


def _get_annotation(request: HttpRequest, project: Project, document_id: int) -> Annotation:
    user, document = signed_in(request), _get_document(project, document_id)
    blind = document.annotations.exclude(purpose=Annotation.Purpose.CANONICAL)
    if asked := request.GET.get("annotation"):
        if not re.fullmatch("[0-9]{1,18}", asked):
            raise Http404
        open_to_them = Q() if is_reviewer(user, project) else Q(user=user) | Q(user=None)
        return _up_to_date(project, get_object_or_404(blind.filter(open_to_them), pk=asked))
    # Whoever is labeling it blind must not come upon its labels.
    found = blind.filter(Q(user=user) | Q(leased_to=user), state=Annotation.State.OPEN).first()
    if not found and is_reviewer(user, project):
        # Any reviewer may be handed an audit that is nobody's yet.
        found = blind.filter(purpose=Annotation.Purpose.AUDIT, state=Annotation.State.OPEN, user=None).first()
    found = found or document.annotations.filter(purpose=Annotation.Purpose.CANONICAL).first()
    return _up_to_date(project, found or Annotation(document=document, reading_id=document.reading_id))


def _up_to_date(project: Project, annotation: Annotation) -> Annotation:
    if annotation.reading_id != annotation.document.reading_id:
        carry_labels_over(project, [annotation.document_id])
        annotation.refresh_from_db()
    return annotation


def _read(request: HttpRequest, kind: type[Serializer[Any]]) -> dict[str, Any]:
    try:
        message = kind(data=orjson.loads(request.body))
    except orjson.JSONDecodeError as error:
        raise Refusal(f"The request is not JSON: {error}.") from error
    if not message.is_valid():
        raise Refusal(
            f"The request is malformed: {orjson.dumps(message.errors, option=orjson.OPT_NON_STR_KEYS).decode()}"
        )
    return message.validated_data


def _json(content: Any, status: int = 200) -> HttpResponse:
    return HttpResponse(orjson.dumps(content), content_type="application/json", status=status)
