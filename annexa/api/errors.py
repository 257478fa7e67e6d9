"""The one shape in which the API reports errors."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers, views
from rest_framework.exceptions import NotAuthenticated, ValidationError
from rest_framework.response import Response


class ErrorSerializer(serializers.Serializer):
    error = serializers.CharField(help_text="The cause and, where there is one, the remedy.")


def _complaints(detail: Any, where: str = "") -> Iterator[str]:
    if isinstance(detail, str):
        yield f"{where}: {detail}" if where else detail
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        says_nothing = (isinstance(inner, str) and isinstance(key, int)) or key == "non_field_errors"
        yield from _complaints(inner, where if says_nothing else f"{where}.{key}".lstrip("."))


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Rewords the framework's own errors. The rest go on to the site's middleware, which answers in this shape too."""
    if isinstance(error, Http404) or (response := views.exception_handler(error, context)) is None:
        return None
    if isinstance(error, NotAuthenticated):
        cause = "Send a personal token in the header 'Authorization: Bearer TOKEN'."
    else:
        cause = " ".join(_complaints(error.detail)) if isinstance(error, ValidationError) else response.data["detail"]
    response.data = {"error": cause}
    return response


@login_not_required
@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"error": "There is no such endpoint. They are listed at /api/v1/."}, status=404)
