"""Who is in a project, and what its admins may do about them."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower

from accounts import links, people
from annotation import assignments
from annotation.models import Assignment, Membership, Project, Role
from foundation.errors import Refused


def members_of(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by(Lower("user__username"))


def workers_of(project: Project) -> QuerySet[User]:
    """Its members, and all who have been served one of its items: their work outlasts a role."""
    served = Assignment.objects.filter(annotator=OuterRef("pk"), project=project)
    is_member = Q(pk__in=project.memberships.values("user"))
    return User.objects.filter(is_member | Exists(served)).order_by(Lower("username"))


def _run_by(admin: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=admin, memberships__role=Role.ADMIN)


def known_to(admin: User) -> QuerySet[User]:
    """The people whom an admin may add without an invitation: those in a project of theirs."""
    users = User.objects.filter(is_active=True).order_by(Lower("username"))
    if admin.is_superuser:
        return users
    return users.filter(pk__in=Membership.objects.filter(project__in=_run_by(admin)).values("user"))


def in_the_care_of(admin: User) -> QuerySet[User]:
    """The accounts that an admin may reset or deactivate.

    A reset link opens the whole account, so it must not have a right that the admin lacks.
    """
    others = User.objects.exclude(pk=admin.pk)
    if admin.is_superuser:
        return others
    elsewhere = Membership.objects.filter(user=OuterRef("pk")).exclude(project__in=_run_by(admin))
    return others.filter(~Exists(elsewhere), is_superuser=False)


def check_care(admin: User, user: User) -> None:
    if admin == user:
        raise Refused("This is your own account. Use your account page.")
    if not in_the_care_of(admin).contains(user):
        raise PermissionDenied(
            f"{user.username} has rights outside your projects, so only a superuser may do this."
        )


def add(project: Project, user: User, role: Role) -> Membership:
    """Make `user` a member with at least this role."""
    with transaction.atomic():
        membership, _ = project.memberships.get_or_create(user=user, defaults={"role": role})
        if not Role(membership.role).includes(role):
            membership.role = role
            membership.save(update_fields=["role"])
        links.cancel(user)
    return membership


def set_role(actor: User, membership: Membership, role: Role) -> None:
    _keep_an_admin(actor, membership)
    membership.role = role
    membership.save(update_fields=["role"])
    if role != Role.ADMIN:
        links.withdraw(membership.user)


def set_active(actor: User, membership: Membership, active: bool) -> None:
    check_care(actor, membership.user)
    people.set_active(membership.user, active)
    if not active:
        _release(membership.user.assignments.all())


def remove(actor: User, membership: Membership) -> None:
    """Take someone off the project. Their labels stay, and the items in their hands go back."""
    _keep_an_admin(actor, membership)
    with transaction.atomic():
        membership.delete()
        links.withdraw(membership.user)
    _release(membership.user.assignments.filter(project=membership.project_id))


def _release(own: QuerySet[Assignment]) -> None:
    for assignment in own.filter(state=Assignment.State.LEASED):
        assignments.give_back(assignment)


def _keep_an_admin(actor: User, membership: Membership) -> None:
    if membership.user == actor and not actor.is_superuser:
        raise Refused("You cannot change your own role or remove yourself. Ask another admin.")
