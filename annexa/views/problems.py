"""Error pages."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string


def wants_json(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "application/json"


def problem(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    if wants_json(request) or "HX-Request" in request.headers or request.path.startswith("/api/"):
        return JsonResponse({"error": cause}, status=status)
    context = {"title": title, "cause": cause}
    if status >= 500 or not hasattr(request, "user"):
        # Without the request's context, which needs a working database.
        return HttpResponse(render_to_string("annexa/problem.html", context), status=status)
    return render(request, "annexa/problem.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = "The request is malformed or too large, or it uses a host name that ANNEXA_URL does not give."
    return problem(request, 400, "That request was refused", cause)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 403, "You cannot do that", str(exception) or "Your role does not allow it.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return problem(request, 403, "That page was out of date", "Go back, reload the page and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 404, "Nothing here", "It does not exist, or it belongs to a project that you are not in.")


def server_error(request: HttpRequest) -> HttpResponse:
    return problem(request, 500, "Something broke", "The fault is ours, and the server's log has the details.")
