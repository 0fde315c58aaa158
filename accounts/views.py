"""The pages that lead into an account, and those about accounts."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from accounts import forms, links, people, signin
from accounts.models import Link
from foundation.errors import Refused
from foundation.pages import paged

shows_and_takes_a_form = require_http_methods(["GET", "HEAD", "POST"])


def show(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    """Render a page that may offer to sign in through the OpenID Connect provider."""
    provider = settings.OIDC_NAME if settings.OIDC_ISSUER else None
    return render(request, template, {"provider": provider, **context}, status=status)


@never_cache
@sensitive_post_parameters()
@shows_and_takes_a_form
def sign_in(request: HttpRequest) -> HttpResponse:
    error, status = "", 200
    if request.method == "POST":
        try:
            fields = forms.posted(request, forms.SignIn)
            if user := signin.check_password(request, fields["username"], fields["password"]):
                signin.start_session(request, user)
                return HttpResponseRedirect(signin.next_url(request))
            raise Refused("The user name or the password is wrong, or the account is deactivated.")
        except Refused as refusal:
            error, status = str(refusal), 429 if isinstance(refusal, signin.LockedOut) else 400
    return show(
        request,
        "accounts/signin.html",
        status,
        error=error,
        next=signin.next_url(request),
        needs_setup=links.needs_setup(),
    )


@never_cache
@sensitive_post_parameters()
@shows_and_takes_a_form
def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link: chat programs and mail filters fetch whatever they are sent."""
    link = links.find(secret)
    if link is None:
        return show(request, "accounts/spent.html", 404)
    if request.method != "POST":
        return show(request, "accounts/link.html", link=link)
    try:
        user = _use(request, link)
    except Refused as refusal:
        return show(request, "accounts/link.html", 400, link=link, error=str(refusal))
    signin.start_session(request, user)
    return HttpResponseRedirect(signin.next_url(request))


@transaction.atomic
def _use(request: HttpRequest, link: Link) -> User:
    links.spend(link)
    if link.user is None:
        fields = forms.posted(request, forms.NewAccount)
        return people.create(fields["username"], fields["password"], is_superuser=True)
    if link.purpose == Link.Purpose.RESET:
        people.reset_password(link.user, forms.posted(request, forms.NewPassword)["password"])
    return link.user


@login_required
@require_safe
@ensure_csrf_cookie
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    connected = user.identities.filter(issuer=settings.OIDC_ISSUER).exists()
    return show(request, "accounts/account.html", tokens=user.api_tokens.all(), connected=connected)


@login_required
@require_safe
@ensure_csrf_cookie
def people_list(request: HttpRequest) -> HttpResponse:
    if not cast(User, request.user).is_superuser:
        raise PermissionDenied("Only superusers see the list of all accounts.")
    users = User.objects.order_by("-is_active", Lower("username"))
    return show(request, "accounts/people.html", page=paged(request, users))
