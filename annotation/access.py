"""Who may do what. Every page and endpoint of a project declares the role that it needs here."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, Value
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotation.models import Project, Role

View = Callable[..., HttpResponseBase]

# What the URLs of a project's pages and endpoints start with.
PAGE = "projects/<int:project_id>/"
API = "api/projects/<int:project_id>/"


def projects_of(user: User) -> QuerySet[Any]:
    """The user's projects, each with their `role`. A superuser is an admin of all."""
    if user.is_superuser:
        return Project.objects.annotate(role=Value(Role.ADMIN.value))
    return Project.objects.filter(memberships__user=user).annotate(role=F("memberships__role"))


def enter(user: User, project_id: int, needed: Role) -> tuple[Project, Role]:
    """Return the project and the user's role in it. Outsiders are not told that it exists."""
    try:
        project = projects_of(user).get(pk=project_id)
    except Project.DoesNotExist:
        raise Http404("There is no such project, or you are not part of it.") from None
    role = Role(project.role)
    if not role.includes(needed):
        raise PermissionDenied(f"This needs the {needed} role, and yours is {role}.")
    return project, role


def project_page(role: Role) -> Callable[[View], View]:
    """Guard a page. The view takes `(request, project, ...)`, and shows itself with `show`."""

    def guard(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            project, _ = enter(cast(User, request.user), project_id, role)
            return view(request, project, **kwargs)

        return login_required(require_safe(ensure_csrf_cookie(page)))

    return guard


def show(request: HttpRequest, project: Project, template: str, **context: Any) -> HttpResponse:
    """Render a template that extends annotation/project.html."""
    role = Role(project.role)  # type: ignore[attr-defined]
    rights = {"is_admin": role.includes(Role.ADMIN), "is_reviewer": role.includes(Role.REVIEWER)}
    return render(request, template, {"project": project, **rights, **context})


class ProjectAPI(GenericAPIView):
    """An endpoint under /api/projects/<project_id>/. Its methods get the other URL arguments."""

    role = Role.ADMIN
    read_role: Role | None = None  # for GET, if it is not `role`

    project: Project
    user: User
    user_role: Role

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self._project_id = kwargs.pop("project_id")
        return super().dispatch(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        needed = (self.read_role if request.method in SAFE_METHODS else None) or self.role
        self.user = cast(User, request.user)
        self.project, self.user_role = enter(self.user, self._project_id, needed)

    def page_of(self, rows: Any, serializer: type[BaseSerializer]) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(serializer(page, many=True).data)
