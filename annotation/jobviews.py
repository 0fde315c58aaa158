"""A project's jobs, as pages and endpoints. They live here because jobs know nothing of roles."""

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI, project_page, show
from annotation.models import Project, Role
from foundation.pages import paged
from jobs import queueing
from jobs.models import Job
from jobs.serializers import JobSerializer


def jobs_of(project: Project) -> QuerySet[Job]:
    """The jobs that an admin would want to hear of, newest first."""
    own = Job.objects.filter(project_id=project.pk, parent=None)
    return own.filter(Q(queue__in=Job.NOTABLE_QUEUES) | Q(state=Job.State.FAILED)).order_by("-pk")


@project_page(Role.ADMIN)
def job_list(request: HttpRequest, project: Project) -> HttpResponse:
    return show(request, project, "jobs/list.html", page=paged(request, jobs_of(project)))


class JobList(ProjectAPI):
    @extend_schema(operation_id="jobs_list", responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the project's jobs, newest first."""
        return self.page_of(jobs_of(self.project), JobSerializer)


class JobDetail(ProjectAPI):
    serializer_class = JobSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A job's state, progress, log and result."""
        job = get_object_or_404(Job, pk=pk, project_id=self.project.pk)
        return Response(JobSerializer(job).data)


class JobCancel(ProjectAPI):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Cancel a job. A running one stops at its next step."""
        job = get_object_or_404(Job, pk=pk, project_id=self.project.pk)
        queueing.cancel(job)
        return Response(JobSerializer(job).data)
