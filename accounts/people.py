"""Creating accounts, and changing their passwords and their standing."""

import re

from axes.utils import reset as forget_failures
from django.contrib.auth import password_validation
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction

from accounts import links
from foundation.errors import Conflict, Refused

NAME_LENGTH = 60
PASSWORD_LENGTH = 1000

_NAME = re.compile(rf"[\w.@+-]{{1,{NAME_LENGTH}}}")


def find(name: str) -> User | None:
    """The account with this name, in whatever letter case."""
    name = User.normalize_username(name.strip())
    users = User.objects.all()
    return users.filter(username=name).first() or users.filter(username__iexact=name).first()


def create(name: str, password: str | None, is_superuser: bool = False) -> User:
    """Create an account. One without a password is entered by link or through OpenID Connect."""
    user = User(username=User.normalize_username(name.strip()), is_superuser=is_superuser)
    if not _NAME.fullmatch(user.username):
        raise Refused(
            f"A user name has 1 to {NAME_LENGTH} letters, digits or signs of @ . + - _, "
            "and no spaces."
        )
    taken = Conflict(f"The user name “{user.username}” is taken. Choose another.")
    if find(user.username):
        raise taken
    if password is not None:
        _check_strength(password, user)
    user.set_password(password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError as error:
        raise taken from error
    return user


def _check_strength(password: str, user: User) -> None:
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error


def set_password(user: User, password: str) -> None:
    """Change the password, which also ends the user's sessions."""
    _check_strength(password, user)
    user.set_password(password)
    user.save(update_fields=["password"])
    links.cancel(user)
    forget_failures(username=user.username.lower())


def reset_password(user: User, password: str) -> None:
    """Change the password and close every other way in, in case someone else had the account."""
    set_password(user, password)
    user.api_tokens.all().delete()
    user.identities.all().delete()
    links.withdraw(user)


def set_active(user: User, active: bool) -> None:
    """Deactivate an account or bring it back. Its labels, comments and roles stay."""
    with transaction.atomic():
        user.is_active = active
        user.save(update_fields=["is_active"])
        if not active:
            links.cancel(user)
            links.withdraw(user)
            user.api_tokens.all().delete()


def change_standing(
    actor: User, user: User, is_active: bool | None = None, is_superuser: bool | None = None
) -> None:
    """A superuser's change to someone else. As nobody changes their own, one always remains."""
    if actor == user:
        raise Refused("You cannot deactivate or demote yourself. Ask another superuser.")
    with transaction.atomic():
        superusers = User.objects.filter(is_superuser=True, is_active=True)
        if actor not in superusers.select_for_update().order_by("pk"):
            raise PermissionDenied("This needs a superuser.")
        if is_active is not None:
            set_active(user, is_active)
        if is_superuser is not None:
            user.is_superuser = is_superuser
            user.save(update_fields=["is_superuser"])
            links.cancel(user)
            links.withdraw(user)
