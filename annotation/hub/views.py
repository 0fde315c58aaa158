"""The page and the endpoints for collecting hub pages."""

from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import API, PAGE, ProjectAPI, project_page, show
from annotation.hub import collecting, search
from annotation.jobviews import jobs_of
from annotation.models import HubURL, Project, Role
from foundation.api import validated
from foundation.pages import paged
from jobs.models import Job
from jobs.serializers import JobSerializer


class CollectSerializer(serializers.Serializer):
    interests = serializers.ListField(
        child=serializers.CharField(max_length=200), min_length=1, max_length=200
    )
    urls = serializers.ListField(child=serializers.CharField(), max_length=2000, default=list)


class HubURLSerializer(serializers.ModelSerializer):
    class Meta:
        model = HubURL
        exclude = ["project"]


def _urls(project: Project, query: QueryDict) -> QuerySet[HubURL]:
    rows = project.hub_urls.order_by("-pk")
    return rows.filter(state=query["state"]) if query.get("state") in HubURL.State.values else rows


@project_page(Role.ADMIN)
def hub(request: HttpRequest, project: Project) -> HttpResponse:
    counts = dict(project.hub_urls.values_list("state").annotate(Count("pk")))
    jobs = jobs_of(project).filter(name__in=["annotation.search", "annotation.fetch"])
    return show(
        request,
        project,
        "annotation/hub.html",
        can_search=search.engine() is not None,
        jobs=jobs[:2],
        states=[(state, counts[state]) for state in HubURL.State if state in counts],
        failed=counts.get(HubURL.State.FAILED),
        stopped=HubURL.State.WAITING in counts and not jobs.filter(state__in=Job.ACTIVE).exists(),
        page=paged(request, _urls(project, request.GET)),
    )


class Hub(ProjectAPI):
    @extend_schema(
        parameters=[OpenApiParameter("state", enum=HubURL.State.values)],
        responses=HubURLSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """The addresses that were asked for, each with what came of it."""
        return self.page_of(_urls(self.project, request.query_params), HubURLSerializer)

    @extend_schema(request=CollectSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Search for each interest's hub pages or, given `urls`, fetch those for one interest."""
        job = collecting.request(self.project, **validated(CollectSerializer, request.data))
        return Response(JobSerializer(job).data, 202)


class RetryFailed(ProjectAPI):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Fetch the addresses that failed again, and any that a cancelled job left waiting."""
        return Response(JobSerializer(collecting.retry_failed(self.project)).data, 202)


urlpatterns = [
    path(PAGE + "hub/", hub, name="hub"),
    path(API + "hub/", Hub.as_view(), name="api-hub"),
    path(API + "hub/retry/", RetryFailed.as_view(), name="api-hub-retry"),
]
