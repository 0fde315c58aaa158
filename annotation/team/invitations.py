"""Inviting people by link. tagshelf sends no mail: the admin passes the link on."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts import links, secrets
from annotation.access import projects_of
from annotation.models import Invitation, Membership, Project, Role
from annotation.team import members
from foundation.errors import Conflict

LIFETIME = timedelta(days=7)


def invite(project: Project, inviter: User, role: Role, note: str = "") -> tuple[Invitation, str]:
    """A new invitation and its URL, which cannot be looked up again."""
    now = timezone.now()
    Invitation.objects.filter(expires__lt=now).delete()
    secret, digest = secrets.new()
    invitation = project.invitations.create(
        role=role, note=note, digest=digest, inviter=inviter, expires=now + LIFETIME
    )
    return invitation, settings.SITE_URL + reverse("join", args=[secret])


def valid() -> QuerySet[Invitation]:
    """Unexpired invitations whose inviter is still an admin, so that none lets themselves back."""
    is_admin = Membership.objects.filter(
        project=OuterRef("project"), user=OuterRef("inviter"), role=Role.ADMIN
    )
    return Invitation.objects.filter(
        Q(inviter__is_superuser=True) | Exists(is_admin),
        inviter__is_active=True,
        expires__gt=timezone.now(),
    )


def find(secret: str) -> Invitation | None:
    return valid().filter(digest=secrets.digest_of(secret)).first()


def adds_nothing(invitation: Invitation, user: User) -> bool:
    own = projects_of(user).filter(pk=invitation.project_id).first()
    return own is not None and Role(own.role).includes(Role(invitation.role))


def accept(invitation: Invitation, user: User) -> None:
    """Use the invitation up, unless `user` has its role already: an admin may try their link."""
    if adds_nothing(invitation, user):
        return
    with transaction.atomic():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise Conflict(links.SPENT)
        members.add(invitation.project, user, Role(invitation.role))
