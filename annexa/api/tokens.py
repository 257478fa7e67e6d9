"""Personal tokens."""

import secrets

from django.contrib.auth.models import User
from django.utils import timezone

from annexa.accounts.hashing import hash_of
from annexa.api.models import ApiToken
from annexa.errors import Refusal

LONGEST_NAME = 100


def create_token(user: User, name: str) -> str:
    """Returns the token itself, which cannot be looked up again."""
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Refusal(f"Name the token after what uses it, in at most {LONGEST_NAME} characters.")
    secret = f"annexa_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, sha256=hash_of(secret), last_characters=secret[-4:])
    return secret


def find_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("user").filter(sha256=hash_of(secret), user__is_active=True).first()
    # By the day, so that reading through the API hardly ever writes.
    if token and token.last_used != timezone.localdate():
        ApiToken.objects.filter(pk=token.pk).update(last_used=timezone.localdate())
    return token
