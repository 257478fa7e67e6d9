"""The page on which people make and revoke their tokens."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from annexa.access import signed_in
from annexa.addresses import public_address
from annexa.api.tokens import create_token


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    # Shown in the answer itself: a redirect would have to keep the token in the session on the way.
    secret = create_token(user, request.POST.get("name", "")) if request.method == "POST" else ""
    context = {"secret": secret, "tokens": user.api_tokens.all(), "address": public_address(request, "/api/v1/")}
    return render(request, "annexa/api/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(signed_in(request).api_tokens, pk=token_id)
    token.delete()
    messages.success(request, f"The token '{token.name}' no longer works.")
    return redirect("api-tokens")
