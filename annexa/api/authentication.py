from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annexa.api.models import ApiToken
from annexa.api.tokens import find_token


class PersonalToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if not (token := find_token(key)):
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return token.user, token
