"""The team page, the settings page, and the page that an invitation opens."""

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.debug import sensitive_post_parameters

from accounts import forms, oidc, people, signin
from accounts import views as account_pages
from annotation.access import project_page, show
from annotation.models import Invitation, Project, Role
from annotation.team import guidelines, invitations, members
from foundation.errors import Refused
from foundation.pages import paged


@project_page(Role.ADMIN)
def team(request: HttpRequest, project: Project) -> HttpResponse:
    assert isinstance(request.user, User)
    in_care = members.in_the_care_of(request.user).filter(memberships__project=project)
    others = members.known_to(request.user).exclude(memberships__project=project)
    return show(
        request,
        project,
        "annotation/team/members.html",
        page=paged(request, members.members_of(project)),
        in_care=set(in_care.values_list("pk", flat=True)),
        colleagues=others.filter(is_superuser=False),  # a superuser is an admin here already
        invitations=invitations.valid().filter(project=project),
        roles=Role.choices,
    )


@project_page(Role.ADMIN)
def settings(request: HttpRequest, project: Project) -> HttpResponse:
    return show(
        request,
        project,
        "annotation/team/settings.html",
        guidelines=guidelines.render(project.guidelines),
        longest=guidelines.LONGEST,
        overlap_percent=f"{100 * project.overlap_share:g}",
        gold_percent=f"{100 * project.gold_share:g}",
        too_few_people=project.overlap_share and project.memberships.count() < project.overlap,
    )


@never_cache
@ensure_csrf_cookie
@sensitive_post_parameters()
@account_pages.shows_and_takes_a_form
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Someone who is signed in joins through the API. A POST here creates an account as well."""
    invitation = invitations.find(secret)
    if invitation is None:
        return account_pages.show(request, "accounts/spent.html", 404)
    error = ""
    if request.method == "POST":
        try:
            signin.start_session(request, _register(request, invitation))
            return redirect("project", invitation.project_id)
        except Refused as refusal:
            error = str(refusal)
    user = request.user
    return account_pages.show(
        request,
        "annotation/team/join.html",
        400 if error else 200,
        invitation=invitation,
        secret=secret,
        error=error,
        newcomer=oidc.newcomer(request),
        already_in=isinstance(user, User) and invitations.adds_nothing(invitation, user),
    )


@transaction.atomic
def _register(request: HttpRequest, invitation: Invitation) -> User:
    if oidc.newcomer(request):
        user = oidc.register_newcomer(request, forms.posted(request, forms.NewName)["username"])
    else:
        fields = forms.posted(request, forms.NewAccount)
        user = people.create(fields["username"], fields["password"])
    invitations.accept(invitation, user)
    return user
