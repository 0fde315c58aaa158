"""The export page and its endpoint. Both take the data browser's filter."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from annotation.access import ProjectAPI, project_page, show
from annotation.browse.filters import describe, filter_items
from annotation.exports import formats
from annotation.exports.responses import download
from annotation.exports.titles import label_studio_config
from annotation.imports.runs import is_half_way
from annotation.models import Project, Role


@project_page(Role.ADMIN)
def export_page(request: HttpRequest, project: Project) -> HttpResponse:
    items = filter_items(project, request.GET)
    return show(
        request,
        project,
        "annotation/exports/formats.html",
        formats=formats.formats_of(project),
        filter=describe(request.GET),
        count=items.count(),
        has_labels=items.filter(label__isnull=False).exists(),
        is_importing=is_half_way(project),
        config=label_studio_config(project),
    )


class Export(ProjectAPI):
    @extend_schema(
        operation_id="export",
        parameters=[
            OpenApiParameter(
                "format", enum=list(formats.TITLE_FORMATS | formats.PAGE_FORMATS), default="jsonl"
            )
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """Download the project's items. Takes the same filters as the list of items."""
        items = filter_items(self.project, request.query_params)
        name = request.query_params.get("format", "jsonl")
        filename, chunks = formats.export(self.project, name, items)
        return download(chunks, filename)
