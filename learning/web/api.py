"""Endpoints for retraining, versions, suspect labels and predictions. All are for admins."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.codes import NO_INDUSTRY
from foundation.api import validated
from foundation.errors import Refused
from jobs import queueing
from jobs.models import Job
from jobs.serializers import JobSerializer
from learning import reports, suspects, versions
from learning.models import Analysis, ModelVersion, Slot
from learning.web import serializers as shapes

PREDICTION_SECONDS = 20


class LearningAPI(ProjectAPI):
    def version(self, number: int) -> ModelVersion:
        return get_object_or_404(ModelVersion, project=self.project, number=number)

    def only_for(self, kind: str) -> None:
        if self.project.kind != kind:
            raise Refused(f"This is for projects of {kind}, and this one has {self.project.kind}.")

    def start(self, name: str, args: Mapping[str, Any]) -> Response:
        """Asking again while the same job waits answers with that job."""
        key = ",".join(map(str, args.values()))
        job = queueing.enqueue(name, self.project.pk, args, key=key)
        return Response(JobSerializer(job).data, 202)

    def predict(self, name: str, args: Mapping[str, Any]) -> Response:
        job = queueing.wait(queueing.enqueue(name, self.project.pk, args), PREDICTION_SECONDS)
        if job.active:
            return Response(JobSerializer(job).data, 202)
        Job.objects.filter(pk=job.pk).delete()  # the request's text need not be kept
        if job.state != Job.State.DONE:
            raise Refused(job.error or "The prediction was cancelled.")
        return Response(job.result)


class Retrain(LearningAPI):
    @extend_schema(request=shapes.RetrainOrderSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Train on the agreed labels. A new version goes live if it is no worse than the old."""
        order = validated(shapes.RetrainOrderSerializer, request.data)
        if order.get("slot") == Slot.FAST:
            self.only_for("titles")
        return self.start("learning.retrain", order)


class Prelabel(LearningAPI):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Pre-label the open items again, and put the queue in order."""
        return self.start("learning.prelabel", {})


class FindCandidates(LearningAPI):
    @extend_schema(
        operation_id="candidates_find",
        request=shapes.CandidateSearchSerializer,
        responses={202: JobSerializer},
    )
    def post(self, request: Request) -> Response:
        """Parse the most-clicked titles, and propose the terms that the dictionary lacks."""
        self.only_for("titles")
        search = validated(shapes.CandidateSearchSerializer, request.data)
        return self.start("learning.candidates", search)


class VersionList(LearningAPI):
    @extend_schema(operation_id="models_list", responses=shapes.ModelVersionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the model versions, newest first. Scores run from 0 to 100."""
        rows = self.project.versions.select_related("promoted_by")
        return self.page_of(rows, shapes.ModelVersionSerializer)


class VersionDetail(LearningAPI):
    @extend_schema(responses=shapes.ModelVersionSerializer)
    def get(self, request: Request, number: int) -> Response:
        """A version, with its scores by type and by industry (for pages, by interest)."""
        return Response(shapes.ModelVersionSerializer(self.version(number)).data)


class VersionData(LearningAPI):
    @extend_schema(responses=shapes.VersionDataSerializer)
    def get(self, request: Request, number: int) -> Response:
        """The ids of the annotations that a version trained on, and its files' checksums."""
        version = self.version(number)
        if not version.folder:
            raise NotFound(f"This was pruned with the files of {version}.")
        data = {"annotations": version.detail.annotations, "checksums": version.folder.checksums}
        return Response(data)


class Promote(LearningAPI):
    @extend_schema(request=None, responses=shapes.ModelVersionSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Make a version the live one of its slot, whatever it scored."""
        version = self.version(number)
        versions.promote(version, self.user)
        return Response(shapes.ModelVersionSerializer(version).data)


class RollBack(LearningAPI):
    @extend_schema(request=None, responses=shapes.ModelVersionSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Take a live version out of use, and bring back the one that it replaced."""
        version = self.version(number)
        versions.roll_back(version, self.user)
        return Response(shapes.ModelVersionSerializer(version).data)


class Confusions(LearningAPI):
    pagination_class = None

    @extend_schema(responses=shapes.ConfusionSerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        """A version's kinds of mistake, commonest first, with examples."""
        found = reports.confusions(self.project, self.version(number))
        return Response(shapes.ConfusionSerializer(found, many=True).data)


class Comparison(LearningAPI):
    @extend_schema(responses=shapes.VersionComparisonSerializer)
    def get(self, request: Request, number: int, other: int) -> Response:
        """Two versions on the same items, and the items on which they differ most."""
        return Response(reports.compare(self.project, self.version(number), self.version(other)))


class LabelAnalysis(LearningAPI):
    @extend_schema(responses=shapes.LabelAnalysisSerializer)
    def get(self, request: Request) -> Response:
        """The learning curve and the train-by-test industry matrix, as last drawn."""
        analysis = get_object_or_404(Analysis, project=self.project)
        return Response(shapes.LabelAnalysisSerializer(analysis).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Draw them from today's labels. For pages there is no matrix, and suspects are listed."""
        return self.start("learning.analyse", {})


class SuspectList(LearningAPI):
    @extend_schema(responses=shapes.SuspectLabelSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the stored labels that cross-validation says are probably wrong, worst first."""
        return self.page_of(suspects.listed(self.project), shapes.SuspectLabelSerializer)


class SecondLook(LearningAPI):
    @extend_schema(request=shapes.SecondLookSerializer, responses=shapes.SecondLookSentSerializer)
    def post(self, request: Request) -> Response:
        """Put items with a suspect label near the head of the annotators' queue."""
        items = validated(shapes.SecondLookSerializer, request.data)["items"]
        return Response({"sent": suspects.send(self.project, items)})


class ParseTitles(LearningAPI):
    @extend_schema(
        request=shapes.TitlesToParseSerializer,
        responses={200: shapes.ParsedTitlesSerializer, 202: JobSerializer},
    )
    def post(self, request: Request) -> Response:
        """Parse up to 1,000 titles with the live model. Offsets count code points.

        After 20 seconds the answer is 202 with a job, whose result will hold the same.
        """
        self.only_for("titles")
        asked = validated(shapes.TitlesToParseSerializer, request.data)
        codes = list(self.project.industries.values_list("code", flat=True))
        for title in asked["titles"]:
            if title["industry"] not in (*codes, NO_INDUSTRY):
                raise Refused(
                    f"The industry “{title['industry']}” is unknown. Use one of {', '.join(codes)}."
                )
        return self.predict("learning.parse", asked)


class ExtractTypes(LearningAPI):
    @extend_schema(
        request=shapes.PageToReadSerializer,
        responses={200: shapes.ExtractionSerializer, 202: JobSerializer},
    )
    def post(self, request: Request) -> Response:
        """Find the product types on a page with the live model.

        After 20 seconds the answer is 202 with a job, whose result will hold the same.
        """
        self.only_for("pages")
        asked = validated(shapes.PageToReadSerializer, request.data)
        upload = asked.get("file")
        content = upload.read() if upload else asked["html"].encode()
        args = {
            "content": b64encode(content).decode(),
            "charset": None if upload else "utf-8",
            "interest": asked["interest"],
        }
        return self.predict("learning.extract", args)
