"""Makes an API endpoint of a plain function. One declaration authorises, validates, paginates and documents it."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.http import Http404, HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annexa.access import get_project, signed_in
from annexa.api.errors import ErrorSerializer
from annexa.api.fields import LARGEST_INDEX, Input, Upload
from annexa.models import LARGEST_ID, Project, Role

Shape = type[serializers.BaseSerializer]
_ERRORS = {
    400: "The request cannot be met.",
    401: "The token is missing, unknown or revoked.",
    403: "Your role does not allow this.",
    404: "It does not exist, or it belongs to a project that you are not in.",
    409: "Someone else got there first.",
}


class AnyAccept(DefaultContentNegotiation):
    """Each endpoint has one media type, so asking for an image or a file by its type is no error."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Pages(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class Paged(Input):
    """The query of a list. Its subclasses name the list's filters."""

    page = serializers.IntegerField(min_value=1, max_value=LARGEST_INDEX, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=Pages.max_page_size, default=Pages.page_size)


@dataclass(frozen=True)
class Call:
    request: Request
    user: User
    project: Project  # unset for an endpoint outside any project
    query: dict[str, Any]
    body: dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    function: Callable[..., Any]
    role: Role | None
    answer: Shape | str | None
    status: int
    query: type[Input]
    body: type[Input] | None

    @property
    def paged(self) -> bool:
        return issubclass(self.query, Paged)

    def respond(self, request: Request, ids: dict[str, int]) -> HttpResponseBase:
        if any(value > LARGEST_ID for value in ids.values()):
            raise Http404
        project: Any = self.role and get_project(request, ids.pop("project_id"), self.role)
        query = _validated(self.query, request.query_params.dict())
        filters = {name: value for name, value in query.items() if name not in Paged().fields}
        body = _validated(self.body, request.data) if self.body else {}
        result = self.function(Call(request, signed_in(request), project, filters, body), **ids)
        if isinstance(result, HttpResponseBase):
            return result
        if not isinstance(self.answer, type):
            return Response(status=self.status)
        context = {"request": request, "project": project}
        if not self.paged:
            return Response(self.answer(result, context=context).data, self.status)
        pages = Pages()
        shown: Any = pages.paginate_queryset(result, request)
        return pages.get_paginated_response(self.answer(shown, many=True, context=context).data)

    def as_method(self, tag: str) -> Callable[..., HttpResponseBase]:
        def method(view: APIView, request: Request, **ids: int) -> HttpResponseBase:
            return self.respond(request, ids)

        answers: dict[Any, Any] = {status: OpenApiResponse(ErrorSerializer, why) for status, why in _ERRORS.items()}
        if isinstance(self.answer, str):
            answers[self.status, self.answer] = OpenApiTypes.BINARY
        else:
            answers[self.status] = self.answer(many=True) if self.answer and self.paged else self.answer
        summary, _, description = (inspect.getdoc(self.function) or "").partition("\n\n")
        return extend_schema(
            operation_id=self.function.__name__,
            summary=summary,
            description=re.sub(r"\s+", " ", description),
            tags=[tag],
            parameters=[self.query] if self.query().fields else [],
            request=self.body,
            responses=answers,
            extensions={"x-least-role": self.role.label.lower()} if self.role else None,
        )(method)


def _validated(shape: type[Input], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def endpoint(
    role: Role | None,
    answer: Shape | str | None = None,
    *,
    status: int | None = None,
    query: type[Input] = Input,
    body: type[Input] | None = None,
) -> Callable[[Callable[..., Any]], Endpoint]:
    """The function takes a `Call` and the ids in the path, and its docstring goes into the schema.

    `answer` is the serializer for what it returns, or the media type of a response that it makes itself.
    """
    return lambda function: Endpoint(function, role, answer, status or (200 if answer else 204), query, body)


class _View(APIView):
    content_negotiation_class = AnyAccept
    pagination_class = Pages
    metadata_class = None


def routes(tag: str, table: Sequence[tuple[str, str, dict[str, Endpoint]]]) -> list[URLPattern]:
    """Each row holds a path, its name, and its endpoints by HTTP method."""
    patterns = []
    for route, name, endpoints in table:
        members: dict[str, Any] = {verb: each.as_method(tag) for verb, each in endpoints.items()}
        uploads = any(each.body and issubclass(each.body, Upload) for each in endpoints.values())
        members["parser_classes"] = [MultiPartParser if uploads else JSONParser]
        view: type[APIView] = type(name, (_View,), members)
        patterns.append(path(route, view.as_view(), name=f"api-{name}"))
    return patterns
