"""What holds for every request."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from annexa.errors import Conflict, Refusal, out_of_space
from annexa.views.problems import problem, wants_json

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src-attr 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if wants_json(request):
            return JsonResponse({"error": "Your sign-in has expired."}, status=401)
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)


class ShowRefusals(MiddlewareMixin):
    """Views let a use case's `Refusal` through, and the user reads it where they are."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if full := out_of_space(error):
            return problem(request, 507, "The disk is full", str(full))
        if not isinstance(error, Refusal):
            return None
        came_from = request.headers.get("Referer", "")
        from_a_form = request.method == "POST" and not wants_json(request) and "HX-Request" not in request.headers
        if from_a_form and url_has_allowed_host_and_scheme(came_from, request.get_host()):
            messages.error(request, str(error))
            return redirect(came_from)
        return problem(request, 409 if isinstance(error, Conflict) else 400, "That did not work", str(error))
