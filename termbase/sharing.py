"""Projects that use one dictionary."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation.access import enter, projects_of
from annotation.models import Project, Role
from foundation.errors import Refused
from termbase.dictionaries import dictionary_of, own_dictionary
from termbase.models import Sharing, Term


def borrowers(project: Project) -> QuerySet[Project]:
    """The other projects that use this one's dictionary."""
    sharings = Sharing.objects.filter(dictionary=own_dictionary(project))
    return Project.objects.filter(pk__in=sharings.values("project")).order_by("name")


def lenders(project: Project, user: User) -> QuerySet[Project]:
    """The projects whose dictionary this user could give to this project."""
    administered = projects_of(user).filter(role=Role.ADMIN).exclude(pk=project.pk)
    return administered.exclude(pk__in=Sharing.objects.values("project")).order_by("name")


def share(project: Project, owner_id: int, user: User) -> None:
    """Use another project's dictionary. The project's own is kept for when the sharing ends."""
    owner, _ = enter(user, owner_id, Role.ADMIN)
    with transaction.atomic():
        both = Project.objects.filter(pk__in=[project.pk, owner.pk]).order_by("pk")
        list(both.select_for_update(no_key=True))
        if not lenders(project, user).filter(pk=owner.pk).exists():
            raise Refused("Choose another project, and one that uses a dictionary of its own.")
        if borrowers(project).exists():
            raise Refused("Other projects use this project's dictionary. End that first.")
        if dictionary_of(project).terms.filter(state=Term.State.ASKED).exists():
            raise Refused("Some terms are with the crowd. Wait for their batch, or cancel it.")
        Sharing.objects.update_or_create(
            project=project, defaults={"dictionary": own_dictionary(owner)}
        )


def end(project: Project, borrower_id: int) -> None:
    """Either side may end it: `project` is the borrower itself, or the dictionary's owner."""
    sharings = Sharing.objects.filter(project=borrower_id)
    if borrower_id != project.pk:
        sharings = sharings.filter(dictionary=own_dictionary(project))
    sharings.delete()
