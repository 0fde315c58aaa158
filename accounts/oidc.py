"""Signing in through an OpenID Connect provider. Authlib speaks the protocol.

A person is recognised by the provider's subject alone, never by name or e-mail address, and the
provider's word creates no account without an invitation.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts import people, signin
from accounts.models import Identity
from foundation.errors import Conflict, Refused

logger = logging.getLogger(__name__)

_INTENT = "oidc_intent"
_NEWCOMER = "oidc_newcomer"


@cache
def _client(issuer: str, client_id: str, client_secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


@contextmanager
def _provider() -> Iterator[Any]:
    if not settings.OIDC_ISSUER:
        raise Http404
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError
    from requests import RequestException

    try:
        yield _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    except (AuthlibBaseError, JoseError, RequestException) as error:
        logger.warning("OpenID Connect failed: %r", error)
        raise Refused(
            f"Signing in with {settings.OIDC_NAME} did not work. Try again from the sign-in "
            "page. If it keeps failing, the server's log has the reason."
        ) from error


@never_cache
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """Go to the provider: to sign in, to take up an invitation, or to connect one's account."""
    with _provider() as provider:
        request.session[_INTENT] = {
            "next": signin.next_url(request),
            "joining": "joining" in request.POST,
            "connect": request.user.pk if "connect" in request.POST else None,
        }
        return provider.authorize_redirect(request, settings.SITE_URL + reverse("oidc-callback"))


@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    with _provider() as provider:
        claims = provider.authorize_access_token(request).get("userinfo")
    intent = request.session.pop(_INTENT, None)
    if not claims or not intent:
        raise Refused(f"{settings.OIDC_NAME} did not say who you are. Try again.")
    subject = str(claims["sub"])
    known = Identity.objects.filter(issuer=settings.OIDC_ISSUER, subject=subject).first()
    if intent["connect"] and intent["connect"] == request.user.pk:
        _connect(cast(User, request.user), subject)
    elif known and known.user.is_active:
        signin.start_session(request, known.user)
    elif known:
        raise Refused("Your account is deactivated. An admin can reactivate it.")
    elif intent["joining"]:
        name = claims.get("preferred_username") or claims.get("email") or ""
        request.session[_NEWCOMER] = {"subject": subject, "name": str(name)}
    else:
        raise Refused(
            f"No account here is connected to your {settings.OIDC_NAME} login. Open your "
            "invitation link, or sign in with your password and connect it on your account page."
        )
    return HttpResponseRedirect(intent["next"])


def _connect(user: User, subject: str) -> None:
    identity, _ = Identity.objects.get_or_create(
        issuer=settings.OIDC_ISSUER, subject=subject, defaults={"user": user}
    )
    if identity.user != user:
        raise Conflict(f"That {settings.OIDC_NAME} login is connected to another account.")


def newcomer(request: HttpRequest) -> dict[str, str] | None:
    """The `name` and `subject` of a visitor whom the provider knows, and tagshelf not yet."""
    return request.session.get(_NEWCOMER)


def register_newcomer(request: HttpRequest, name: str) -> User:
    user = people.create(name, None)
    _connect(user, request.session.pop(_NEWCOMER)["subject"])
    return user
