"""Checking passwords under a throttle, and starting sessions."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from accounts import people
from foundation.errors import Refused


class LockedOut(Refused):
    """There have been too many wrong passwords for this name."""


def throttled_name(request: HttpRequest, credentials: Mapping[str, Any] | None) -> str:
    """What django-axes counts failures by. Another letter case buys no further guesses."""
    return str((credentials or {}).get("username", "")).lower()


def check_password(request: HttpRequest, name: str, password: str) -> User | None:
    """The active user with this name and password, if there is one."""
    known = people.find(name)
    user = auth.authenticate(request, username=known.username if known else name, password=password)
    if getattr(request, "axes_locked_out", False):
        minutes = settings.AXES_COOLOFF_TIME.seconds // 60
        raise LockedOut(
            f"Too many wrong passwords. Wait {minutes} minutes, or ask an admin for a reset link."
        )
    return user


def start_session(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def next_url(request: HttpRequest, otherwise: str = settings.LOGIN_REDIRECT_URL) -> str:
    """Where the request asks to go afterwards, provided that it is on this site."""
    url = request.GET.get("next", "")
    local = url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)
    return url if local and url.isprintable() else otherwise
