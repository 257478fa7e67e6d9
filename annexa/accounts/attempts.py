"""Limits how fast passwords can be guessed."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from annexa.models import SignInAttempt

WINDOW_MINUTES = 15
# The tightest limit is on the pair, so that a stranger cannot easily lock someone else out.
MOST_FOR_NAME_AND_ADDRESS = 5
MOST_FOR_NAME = 30
MOST_FOR_ADDRESS = 100


def admit_attempt(request: HttpRequest, username: str) -> bool:
    """Counts the attempt before the password is checked, so that parallel guesses count too."""
    username, address = username.casefold(), _address(request)
    with transaction.atomic():
        recent = SignInAttempt.objects.filter(made__gt=timezone.now() - timedelta(minutes=WINDOW_MINUTES))
        if (
            recent.filter(username=username, address=address).count() >= MOST_FOR_NAME_AND_ADDRESS
            or recent.filter(username=username).count() >= MOST_FOR_NAME
            or recent.filter(address=address).count() >= MOST_FOR_ADDRESS
        ):
            return False
        SignInAttempt.objects.create(username=username[:150], address=address)
    return True


def forgive_attempts(request: HttpRequest, username: str) -> None:
    SignInAttempt.objects.filter(username=username.casefold(), address=_address(request)).delete()


def _address(request: HttpRequest) -> str:
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    # Only the last entry is the proxy's own word.
    return (forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", ""))[:64]
