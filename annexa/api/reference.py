"""The OpenAPI schema, and the reference page that is drawn from it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

Json = dict[str, Any]


@cache
def openapi() -> Json:
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)


@extend_schema(exclude=True)
@api_view()
def schema(request: Request) -> Response:
    return Response(openapi())


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "annexa/api/reference.html", {"info": openapi()["info"], "topics": _topics()})


@cache
def _topics() -> dict[str, list[Json]]:
    topics: dict[str, list[Json]] = {}
    for path, operations in openapi()["paths"].items():
        for verb, operation in operations.items():
            status, answer = min(operation["responses"].items())
            request_type, request = next(iter(operation.get("requestBody", {}).get("content", {"": {}}).items()))
            answer_type, answered = next(iter(answer.get("content", {"": {}}).items()))
            query = [
                _field(each["name"], each["schema"] | {"description": each.get("description")}, each.get("required"))
                for each in operation.get("parameters", [])
                if each["in"] == "query"
            ]
            parts = [
                ("Query", query),
                (f"Body, as {request_type}", list(_fields(request.get("schema", {}), marked=True))),
                (f"Answer: {status} {answer_type}", list(_fields(answered.get("schema", {})))),
            ]
            about = {"verb": verb.upper(), "path": path, "role": operation.get("x-least-role"), "parts": parts}
            topics.setdefault(operation["tags"][0], []).append(operation | about)
    return topics


def _resolved(shape: Json) -> Json:
    for inner in (*shape.get("allOf", ()), *shape.get("oneOf", ())[:1]):
        shape = _resolved(inner) | shape
    name = shape.get("$ref", "").rpartition("/")[2]
    return openapi()["components"]["schemas"].get(name, {}) | shape


def _fields(shape: Json, prefix: str = "", marked: bool = False) -> Iterator[Json]:
    """Nested fields are flattened, as in `results[].name`."""
    shape = _resolved(shape)
    for name, inner in shape.get("properties", {}).items():
        inner = _resolved(inner)
        yield _field(prefix + name, inner, marked and name in shape.get("required", ()))
        yield from _fields(inner.get("items", inner), f"{prefix}{name}{'[]' * ('items' in inner)}.", marked)


def _field(name: str, shape: Json, required: bool | None) -> Json:
    return {"name": name, "type": _type(shape), "required": required, "description": shape.get("description") or ""}


def _type(shape: Json) -> str:
    shape = _resolved(shape)
    if "items" in shape:
        words = f"list of {_type(shape['items'])}"
    else:
        words = " | ".join(map(str, shape.get("enum", ()))) or shape.get("type", "any")
    words = "file" if shape.get("format") == "binary" else words
    default = f", default {str(shape['default']).lower()}" if shape.get("default") not in (None, "", []) else ""
    return words + " or null" * shape.get("nullable", False) + default
