"""Creating projects, and finding them."""

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotation.codes import INDUSTRIES, TERM_TYPES
from annotation.models import Industry, Membership, Project, Role, TermType
from foundation.errors import Conflict, Refused
from jobs.running import Run

NAME_LENGTH = 120


def create(name: str, kind: str, admin: User | None = None) -> Project:
    """Create a project with the default term types and industries."""
    name = name.strip()
    if not 0 < len(name) <= NAME_LENGTH:
        raise Refused(f"A project's name has 1 to {NAME_LENGTH} characters.")
    try:
        with transaction.atomic():
            project = Project.objects.create(name=name, kind=kind)
            TermType.objects.bulk_create(
                TermType(project=project, **definition._asdict()) for definition in TERM_TYPES
            )
            Industry.objects.bulk_create(
                Industry(project=project, code=code, name=words)
                for code, words in INDUSTRIES.items()
            )
            if admin:
                Membership.objects.create(project=project, user=admin, role=Role.ADMIN)
    except IntegrityError as error:
        raise Conflict(f"There is already a project named “{name}”.") from error
    return project


def find(name: str) -> Project | None:
    return Project.objects.filter(name__iexact=name.strip()).first()


def named(name: str) -> Project:
    if project := find(name):
        return project
    names = ", ".join(f"“{name}”" for name in Project.objects.values_list("name", flat=True))
    hint = f"The projects are {names}." if names else "Create one with `tagshelf import`."
    raise Refused(f"There is no project named “{name}”. {hint}")


def project_of(run: Run) -> Project:
    if project := Project.objects.filter(pk=run.project_id).first():
        return project
    raise Refused("The project has been deleted.")
