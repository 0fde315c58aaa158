"""The REST endpoints of imports and of the category table."""

from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.exports.responses import table_download
from annotation.formats.sources import Source, check_size
from annotation.imports import categories, runs
from annotation.imports.options import Options
from annotation.imports.preview import preview
from annotation.imports.serializers import (
    ImportOptionsSerializer,
    ImportPreviewSerializer,
    ImportProblemSerializer,
    ImportRunSerializer,
    ImportUploadSerializer,
    ImportWaitSerializer,
    ShopCategorySerializer,
)
from annotation.models import ImportRun
from foundation.api import validated
from foundation.errors import Conflict, Refused
from jobs import queueing


class UploadParser(MultiPartParser):
    """Refuses a body that is too large before any of it is stored."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        _check_length(parser_context)
        try:
            return super().parse(stream, media_type, parser_context)
        except TooManyFilesSent as error:
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            raise Refused(f"An upload holds at most {most} files. Zip them first.") from error


class UnreadJSONParser(BaseParser):
    """Leaves the body to the import job, which reads it as it would a file."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        _check_length(parser_context)
        return {"body": stream.read()}


def _check_length(parser_context: Mapping[str, Any] | None) -> None:
    check_size("The upload", int((parser_context or {})["request"].META["CONTENT_LENGTH"]))


class ImportsAPI(ProjectAPI):
    def runs(self) -> QuerySet[ImportRun]:
        return self.project.imports.select_related("job").order_by("-pk")

    def run(self, pk: int) -> ImportRun:
        return get_object_or_404(self.runs(), pk=pk)

    def seconds_to_wait(self) -> int:
        return int(validated(ImportWaitSerializer, self.request.query_params)["wait"])

    def accepted(self, run: ImportRun, wait: int) -> Response:
        if wait and run.job:
            queueing.wait(run.job, wait)
            run = self.run(run.pk)
        return Response(ImportRunSerializer(run).data, 202)


class ImportList(ImportsAPI):
    parser_classes = [UploadParser]

    @extend_schema(operation_id="imports_list", responses=ImportRunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the project's imports, newest first."""
        return self.page_of(self.runs(), ImportRunSerializer)

    @extend_schema(
        request=ImportUploadSerializer,
        parameters=[ImportWaitSerializer],
        responses={201: ImportRunSerializer, 202: ImportRunSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload files and import them, or keep them as a draft to preview."""
        fields, wait = dict(validated(ImportUploadSerializer, request.data)), self.seconds_to_wait()
        files, is_draft = fields.pop("files"), fields.pop("draft", False)
        run = runs.create(self.project, files, self.user, Options(**fields))
        if is_draft:
            return Response(ImportRunSerializer(run).data, 201)
        runs.start(run)
        return self.accepted(run, wait)


class ImportRecords(ImportsAPI):
    parser_classes = [UnreadJSONParser]

    @extend_schema(
        request={"application/json": {"type": "array", "items": {}}},
        parameters=[ImportWaitSerializer],
        responses={202: ImportRunSerializer},
        examples=[
            OpenApiExample(
                "Titles",
                ["Acme Mug", {"text": "Oak Desk", "industry": "HG", "quantity": 12}],
                request_only=True,
            )
        ],
    )
    def post(self, request: Request) -> Response:
        """Import a JSON list: titles, rows of any JSON format that import reads, or pages."""
        wait = self.seconds_to_wait()
        if not (body := dict(request.data).get("body")):
            raise Refused('Send a JSON list, such as ["Acme Mug", {"text": "Oak Desk"}].')
        run = runs.create(self.project, [Source("posted.json", body)], self.user)
        runs.start(run)
        return self.accepted(run, wait)


class ImportDetail(ImportsAPI):
    @extend_schema(responses=ImportRunSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """An import's state and report."""
        return Response(ImportRunSerializer(self.run(pk)).data)

    @extend_schema(request=ImportOptionsSerializer, responses=ImportRunSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a draft's options."""
        run = self.run(pk)
        runs.change(run, Options(**run.options | validated(ImportOptionsSerializer, request.data)))
        return Response(ImportRunSerializer(run).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Discard a draft."""
        runs.discard(self.run(pk))
        return Response(status=204)


class ImportPreview(ImportsAPI):
    @extend_schema(responses=ImportPreviewSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A draft's guessed columns, its labels and its first rows."""
        run = self.run(pk)
        if run.state != ImportRun.State.DRAFT:
            raise Conflict("This import has already started, so it has a report instead.")
        return Response(ImportPreviewSerializer(preview(run)).data)


class ImportStart(ImportsAPI):
    @extend_schema(
        request=None, parameters=[ImportWaitSerializer], responses={202: ImportRunSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Start a draft. To stop it again, cancel its job."""
        run, wait = self.run(pk), self.seconds_to_wait()
        runs.start(run)
        return self.accepted(run, wait)


class ImportUndo(ImportsAPI):
    @extend_schema(
        request=None, parameters=[ImportWaitSerializer], responses={202: ImportRunSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Take an import back. Items that people have worked on stay."""
        run, wait = self.run(pk), self.seconds_to_wait()
        runs.undo(run)
        return self.accepted(run, wait)


class ImportProblems(ImportsAPI):
    @extend_schema(responses=ImportProblemSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The rows that were refused, or whose label was not used, each with its reason."""
        return self.page_of(self.run(pk).problems.order_by("pk"), ImportProblemSerializer)


class ImportProblemsFile(ImportsAPI):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """The same rows as a CSV file."""
        header = ["file", "place", "reason"]
        rows = self.run(pk).problems.order_by("pk").values_list(*header)
        return table_download(header, rows, f"import-{pk}-problems.csv")


class ShopCategories(ProjectAPI):
    @extend_schema(responses=ShopCategorySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The table from shop categories to industries."""
        return self.page_of(self.project.categories.order_by("name"), ShopCategorySerializer)

    @extend_schema(request=ShopCategorySerializer, responses=ShopCategorySerializer)
    def post(self, request: Request) -> Response:
        """Set a category's industry. Its titles follow, in a job."""
        fields = validated(ShopCategorySerializer, request.data)
        category = categories.set_industry(self.project, fields["name"], fields["industry"])
        return Response(ShopCategorySerializer(category).data)
