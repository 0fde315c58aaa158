"""Endpoints for projects, their settings and their vocabulary."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import projects
from annotation.access import ProjectAPI, projects_of
from annotation.models import Industry, Project, Role, TermType
from annotation.team import guidelines, removal, vocabulary
from foundation.api import validated
from foundation.errors import Conflict
from jobs.serializers import JobSerializer

MOST_OVERLAP = 10


class ProjectSerializer(serializers.ModelSerializer):
    name = serializers.CharField(max_length=projects.NAME_LENGTH)
    role = serializers.CharField(read_only=True, help_text="Yours.")

    class Meta:
        model = Project
        fields = ["id", "name", "kind", "role", "created"]
        read_only_fields = ["created"]


class ProjectSettingsSerializer(ProjectSerializer):
    guidelines = serializers.CharField(max_length=guidelines.LONGEST, allow_blank=True)
    overlap = serializers.IntegerField(
        min_value=2, max_value=MOST_OVERLAP, help_text="How many people label a shared item."
    )
    overlap_share = serializers.FloatField(
        min_value=0, max_value=1, help_text="The share of the items that are shared."
    )
    gold_share = serializers.FloatField(
        min_value=0, max_value=1, help_text="The share of hidden gold items in what is served."
    )

    class Meta(ProjectSerializer.Meta):
        fields = [
            *ProjectSerializer.Meta.fields,
            "guidelines",
            "overlap",
            "overlap_share",
            "gold_share",
        ]
        read_only_fields = ["kind", "created"]


class ProjectNameSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The project's name, as confirmation.")


class ProjectList(GenericAPIView):
    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your projects."""
        page = self.paginate_queryset(projects_of(cast(User, request.user)).order_by("pk"))
        return self.get_paginated_response(ProjectSerializer(page, many=True).data)

    @extend_schema(request=ProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project with the default term types and industries. For superusers."""
        user = cast(User, request.user)
        if not user.is_superuser:
            raise PermissionDenied("Only a superuser creates projects.")
        project = projects.create(**validated(ProjectSerializer, request.data), admin=user)
        return Response(ProjectSerializer(projects_of(user).get(pk=project.pk)).data, 201)


class ProjectDetail(ProjectAPI):
    read_role = Role.ANNOTATOR
    serializer_class = ProjectSettingsSerializer

    def get(self, request: Request) -> Response:
        """The project and its settings."""
        return Response(ProjectSettingsSerializer(self.project).data)

    def patch(self, request: Request) -> Response:
        """Change settings. A new overlap holds for the items that nobody has been served yet."""
        changes = validated(ProjectSettingsSerializer, request.data, partial=True)
        try:
            with transaction.atomic():
                Project.objects.filter(pk=self.project.pk).update(**changes)
        except IntegrityError as error:
            raise Conflict(f"There is already a project named “{changes['name']}”.") from error
        self.project.refresh_from_db()
        return self.get(request)


class ProjectDeletion(ProjectAPI):
    @extend_schema(request=ProjectNameSerializer, responses={202: JobSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Delete the project for good. A large one closes at once, and a job removes it."""
        job = removal.delete(self.project, validated(ProjectNameSerializer, request.data)["name"])
        return Response(JobSerializer(job).data, 202) if job else Response(status=204)


class IndustrySerializer(serializers.ModelSerializer):
    color = serializers.RegexField(
        r"^#[0-9A-Fa-f]{6}$",
        default="#999999",
        error_messages={"invalid": "Write a colour as #RRGGBB."},
    )

    class Meta:
        model: type[Any] = Industry
        fields = ["id", "code", "name", "color"]

    def validate_code(self, code: str) -> str:
        if self.instance and code != cast(Industry, self.instance).code:
            raise serializers.ValidationError("Labels hold the code, so it stays. Change the name.")
        return code


class TermTypeSerializer(IndustrySerializer):
    class Meta:
        model = TermType
        fields = [*IndustrySerializer.Meta.fields, "definition", "examples"]
        extra_kwargs = {"definition": {"max_length": 2000}, "examples": {"max_length": 2000}}


class TypeList(ProjectAPI):
    read_role = Role.ANNOTATOR

    @extend_schema(responses=TermTypeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the term types."""
        return self.page_of(self.project.term_types.all(), TermTypeSerializer)

    @extend_schema(request=TermTypeSerializer, responses={201: TermTypeSerializer})
    def post(self, request: Request) -> Response:
        """Add a term type."""
        added = vocabulary.add_type(self.project, **validated(TermTypeSerializer, request.data))
        return Response(TermTypeSerializer(added).data, 201)


class IndustryList(ProjectAPI):
    read_role = Role.ANNOTATOR

    @extend_schema(responses=IndustrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the industries."""
        return self.page_of(self.project.industries.all(), IndustrySerializer)

    @extend_schema(request=IndustrySerializer, responses={201: IndustrySerializer})
    def post(self, request: Request) -> Response:
        """Add an industry."""
        added = vocabulary.add_industry(self.project, **validated(IndustrySerializer, request.data))
        return Response(IndustrySerializer(added).data, 201)


class EntryDetail(ProjectAPI):
    def change(self, entry: TermType | Industry) -> Response:
        serializer = self.get_serializer(entry, data=self.request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        serializer.save()
        return Response(serializer.data)


class TypeDetail(EntryDetail):
    serializer_class = TermTypeSerializer

    def patch(self, request: Request, pk: int) -> Response:
        """Rename, recolour or redefine a term type. Every label stays."""
        return self.change(get_object_or_404(self.project.term_types, pk=pk))

    def delete(self, request: Request, pk: int) -> Response:
        """Remove a term type that no label uses."""
        vocabulary.remove_type(get_object_or_404(self.project.term_types, pk=pk))
        return Response(status=204)


class IndustryDetail(EntryDetail):
    serializer_class = IndustrySerializer

    def patch(self, request: Request, pk: int) -> Response:
        """Rename or recolour an industry."""
        return self.change(get_object_or_404(self.project.industries, pk=pk))

    def delete(self, request: Request, pk: int) -> Response:
        """Remove an industry that has no titles."""
        vocabulary.remove_industry(get_object_or_404(self.project.industries, pk=pk))
        return Response(status=204)
