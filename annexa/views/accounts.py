"""Signing in, one-time links and passwords."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annexa.access import signed_in
from annexa.accounts.attempts import WINDOW_MINUTES, admit_attempt, forgive_attempts
from annexa.accounts.links import find_link, redeem
from annexa.models import OneTimeLink

PASSWORD_ADVICE = "At least 8 characters, and not a common password."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That name and password do not match."}

    def clean(self) -> dict[str, Any]:
        assert self.request
        username = self.cleaned_data.get("username", "")
        if not admit_attempt(self.request, username):
            raise ValidationError(f"Too many attempts. Try again in {WINDOW_MINUTES} minutes.", code="too_many")
        cleaned = super().clean()
        if self.get_user():
            forgive_attempts(self.request, username)
        return cleaned


def _with_short_advice(form: Any) -> Any:
    for name, field in form.fields.items():
        field.help_text = PASSWORD_ADVICE if name.endswith("password1") else ""
        if name.endswith("password2"):
            field.label = "The same password again"
    return form


@login_not_required
@never_cache
def one_time_link(request: HttpRequest, token: str) -> HttpResponse:
    link = find_link(token)
    if link is None:
        cause = "It has been used, withdrawn, or has expired. Ask for a new one, or sign in if you have an account."
        return render(
            request, "annexa/problem.html", {"title": "This link no longer works", "cause": cause}, status=404
        )
    data = request.POST if request.method == "POST" else None
    if link.purpose == OneTimeLink.Purpose.INVITATION and request.user.is_authenticated:
        if data is None:
            return render(request, "annexa/one_time_link.html", {"link": link})
        redeem(link, signed_in(request))
    else:
        form = _with_short_advice(SetPasswordForm(link.user, data) if link.user else UserCreationForm(data))
        if not form.is_valid():
            return render(request, "annexa/one_time_link.html", {"link": link, "form": form})
        user: User = form.save(commit=False)
        redeem(link, user)
        forgive_attempts(request, user.username)
        login(request, user)
    return redirect("home", link.project_id) if link.project_id else redirect("start")


def account(request: HttpRequest) -> HttpResponse:
    form = _with_short_advice(
        PasswordChangeForm(signed_in(request), request.POST if request.method == "POST" else None)
    )
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        tokens = " Your API tokens still work until you revoke them." if signed_in(request).api_tokens.exists() else ""
        messages.success(request, f"Your password is changed, and your other browsers are signed out.{tokens}")
        return redirect("account")
    return render(request, "annexa/account.html", {"form": form})
