"""One-time links: to create the first admin, to sign in, and to choose a new password."""

from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts import secrets
from accounts.models import Link
from foundation.errors import Conflict, Refused

LIFETIME = timedelta(hours=24)
SPENT = "This link has been used, or has expired."

Purpose = Link.Purpose


def needs_setup() -> bool:
    """Whether the installation lacks a superuser who can sign in without a link."""
    has_password = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX) & ~Q(password="")
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    return not superusers.filter(has_password | Q(identities__isnull=False)).exists()


def setup_link() -> str:
    """The path at which the first admin is created. All such links end when one is used."""
    return _issue(Purpose.SETUP, None)


def signin_link(user: User) -> str:
    """A path that signs `user` in, once."""
    return _issue(Purpose.SIGNIN, user)


def reset_link(user: User, maker: User | None = None) -> str:
    """A path at which `user` chooses a new password. It replaces their earlier links."""
    if not user.is_active:
        raise Refused(f"The account “{user.username}” is deactivated. Reactivate it first.")
    cancel(user)
    return _issue(Purpose.RESET, user, maker)


def _issue(purpose: Link.Purpose, user: User | None, maker: User | None = None) -> str:
    now = timezone.now()
    Link.objects.filter(expires__lt=now).delete()
    secret, digest = secrets.new()
    Link.objects.create(
        purpose=purpose, digest=digest, user=user, maker=maker, expires=now + LIFETIME
    )
    return reverse("link", args=[secret])


def cancel(user: User) -> None:
    """End the user's links. Whoever holds one must not get rights that the user gains later."""
    user.links.all().delete()


def withdraw(maker: User) -> None:
    """End the links made by someone who loses a right, or they could come back in by one."""
    maker.links_made.all().delete()


def find(secret: str) -> Link | None:
    """The link with this secret, if it still works. Looking does not use it up."""
    link = Link.objects.filter(digest=secrets.digest_of(secret), expires__gt=timezone.now()).first()
    if link is None:
        return None
    return link if (link.user.is_active if link.user else needs_setup()) else None


def spend(link: Link) -> None:
    """Use up a link and its likes, inside the transaction that acts on it."""
    alike = Link.objects.filter(purpose=link.purpose, user=link.user)
    if link not in alike.select_for_update().order_by("pk"):
        raise Conflict(SPENT)
    alike.delete()
