"""API tokens, and how a request is recognised by one."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from accounts import secrets
from accounts.models import ApiToken
from foundation.errors import Refused

MOST_TOKENS = 100
# Noting every use would turn each read into a write.
NOTE_USE_EVERY = timedelta(minutes=10)


def create(user: User, name: str) -> tuple[ApiToken, str]:
    """A new token and its secret, which cannot be looked up again."""
    if user.api_tokens.count() >= MOST_TOKENS:
        raise Refused(f"An account has {MOST_TOKENS} tokens at most. Revoke one first.")
    secret, digest = secrets.new("tagshelf_")
    return ApiToken.objects.create(user=user, name=name, digest=digest), secret


class TokenAuthentication(BaseAuthentication):
    """Reads `Authorization: Bearer <token>`, and DRF's customary `Token <token>`."""

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        tokens = ApiToken.objects.filter(digest=secrets.digest_of(secret.strip()))
        token = tokens.select_related("user").first()
        if token is None or not token.user.is_active:
            raise AuthenticationFailed(
                "This API token is unknown or revoked. Create one on your account page."
            )
        now = timezone.now()
        if token.last_used is None or now - token.last_used > NOTE_USE_EVERY:
            tokens.update(last_used=now)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
