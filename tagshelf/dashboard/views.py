"""The start page, and a project's overview as a page and as an endpoint."""

from dataclasses import asdict, fields
from typing import cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI, project_page, projects_of, show
from annotation.imports.runs import is_half_way
from annotation.jobviews import jobs_of
from annotation.models import Project, Role
from jobs.models import Job
from learning.status import live_status
from tagshelf.dashboard import standing


@login_required
@ensure_csrf_cookie
def home(request: HttpRequest) -> HttpResponse:
    rows = []
    for project in projects_of(cast(User, request.user)).order_by("name"):
        counts = standing.counts(project)
        rows.append((project, counts, standing.calls(project, Role(project.role), counts)))
    return render(request, "tagshelf/home.html", {"rows": rows})


@project_page(Role.ANNOTATOR)
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    counts = standing.counts(project)
    interests = 0 if project.has_titles else project.items.values("interest").distinct().count()
    return show(
        request,
        project,
        "tagshelf/overview.html",
        counts=counts,
        calls=standing.calls(project, Role(project.role), counts),  # type: ignore[attr-defined]
        half_imported=is_half_way(project),
        model=live_status(project),
        interests=interests,
        active=jobs_of(project).filter(state__in=Job.ACTIVE),
        jobs=jobs_of(project).exclude(state__in=Job.ACTIVE)[:4],
    )


class Overview(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        responses=inline_serializer(
            "Overview",
            {field.name: serializers.IntegerField() for field in fields(standing.Counts)}
            | {"needs_you": serializers.ListField(child=serializers.CharField())},
        )
    )
    def get(self, request: Request) -> Response:
        """How many items and terms are at each stage, and what waits for you."""
        counts = standing.counts(self.project)
        calls = standing.calls(self.project, self.user_role, counts)
        return Response({**asdict(counts), "needs_you": [call.text for call in calls]})
