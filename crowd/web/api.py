"""The admin's endpoints for batches, workers and payments."""

from django.db import transaction
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.exports.responses import table_download
from crowd import batches, payments, reports, workers
from crowd.models import Batch, Payment, Platform, Worker, settings_of
from crowd.web.serializers import (
    BatchBudgetSerializer,
    BatchDraftSerializer,
    BatchSerializer,
    CrowdBlockSerializer,
    CrowdInvitationSerializer,
    CrowdLinksSerializer,
    CrowdPaymentDecisionSerializer,
    CrowdPaymentSerializer,
    CrowdSettingsSerializer,
    CrowdWorkerSerializer,
)
from foundation.api import validated
from foundation.errors import Refused
from jobs import queueing
from jobs.serializers import JobSerializer


class CrowdAPI(ProjectAPI):
    def batch(self, batch_id: int) -> Batch:
        return get_object_or_404(self.project.crowd_batches, pk=batch_id)

    def worker(self, worker_id: int) -> Worker:
        return get_object_or_404(reports.workers_of(self.project), pk=worker_id)


class Settings(CrowdAPI):
    @extend_schema(responses=CrowdSettingsSerializer)
    def get(self, request: Request) -> Response:
        """The project's crowd budget, its standing weekly amount, and the defaults for batches."""
        return Response(CrowdSettingsSerializer(settings_of(self.project.pk)).data)

    @extend_schema(request=CrowdSettingsSerializer, responses=CrowdSettingsSerializer)
    def patch(self, request: Request) -> Response:
        """Change them. A weekly amount lets the cycle post to a paid platform unasked."""
        changes = validated(CrowdSettingsSerializer, request.data, partial=True)
        changed = batches.change_settings(self.project, **changes)
        return Response(CrowdSettingsSerializer(changed).data)


class BatchList(CrowdAPI):
    @extend_schema(operation_id="crowd_batches_list", responses=BatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's batches, newest first."""
        return self.page_of(self.project.crowd_batches.order_by("-pk"), BatchSerializer)

    @extend_schema(request=BatchDraftSerializer, responses={201: BatchSerializer})
    def post(self, request: Request) -> Response:
        """Draft a batch of the best candidates. Its `budget_cents` is the most that it can cost."""
        options = validated(BatchDraftSerializer, request.data, partial=True)
        return Response(BatchSerializer(batches.draft(self.project, **options)).data, 201)


class BatchDetail(CrowdAPI):
    @extend_schema(responses=BatchSerializer)
    def get(self, request: Request, batch_id: int) -> Response:
        """A batch's state, verdicts and spend."""
        return Response(BatchSerializer(self.batch(batch_id)).data)

    @extend_schema(request=BatchBudgetSerializer, responses=BatchSerializer)
    def patch(self, request: Request, batch_id: int) -> Response:
        """Raise a running batch's budget."""
        batch = self.batch(batch_id)
        batches.raise_budget(batch, **validated(BatchBudgetSerializer, request.data))
        return Response(BatchSerializer(batch).data)


class BatchConfirm(CrowdAPI):
    @extend_schema(request=None, responses=BatchSerializer)
    def post(self, request: Request, batch_id: int) -> Response:
        """Open a draft. On a paid platform, this spends money."""
        batch = self.batch(batch_id)
        batches.confirm(batch, self.user)
        return Response(BatchSerializer(batch).data)


class BatchCancel(CrowdAPI):
    @extend_schema(request=None, responses=BatchSerializer)
    def post(self, request: Request, batch_id: int) -> Response:
        """Discard a draft, or stop a batch. Work done is paid, and its verdicts stand."""
        batch = self.batch(batch_id)
        batches.cancel(batch)
        return Response(BatchSerializer(batch).data)


class BatchSimulate(CrowdAPI):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, batch_id: int) -> Response:
        """Have simulated workers answer a hosted batch. Only demo projects allow it."""
        batch = self.batch(batch_id)
        if not settings_of(self.project.pk).simulation_allowed:
            raise Refused("Simulated workers are for demo projects: their verdicts are made up.")
        job = queueing.enqueue(
            "crowd.simulate", self.project.pk, {"batch": batch.pk}, key=str(batch.pk)
        )
        return Response(JobSerializer(job).data, 202)


class BatchEarnings(CrowdAPI):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, batch_id: int) -> StreamingHttpResponse:
        """What each worker has earned in a batch, with their completion code, as CSV."""
        batch = self.batch(batch_id)
        rows = list(reports.earnings(batch))
        return table_download(reports.EARNINGS_COLUMNS, rows, f"earnings-batch-{batch.number}.csv")


class BatchPayments(CrowdAPI):
    @extend_schema(responses=CrowdPaymentSerializer(many=True))
    def get(self, request: Request, batch_id: int) -> Response:
        """A batch's payments, oldest first."""
        return self.page_of(self.batch(batch_id).payments.order_by("pk"), CrowdPaymentSerializer)


class PaymentDecision(CrowdAPI):
    @extend_schema(request=CrowdPaymentDecisionSerializer, responses={204: None})
    def post(self, request: Request, payment_id: int) -> Response:
        """Pay or reject a held payment, or settle one that keeps failing or is in doubt."""
        payment = get_object_or_404(Payment, batch__project=self.project, pk=payment_id)
        data = validated(CrowdPaymentDecisionSerializer, request.data)
        payments.decide(payment, data["payment_decision"], data["reason"])
        return Response(status=204)


class WorkerList(CrowdAPI):
    @extend_schema(responses=CrowdWorkerSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's workers, with their quality and speed. Blocked ones come first."""
        return self.page_of(reports.workers_of(self.project), CrowdWorkerSerializer)

    @extend_schema(request=CrowdInvitationSerializer, responses={201: CrowdLinksSerializer})
    def post(self, request: Request) -> Response:
        """Make a link to the hosted pages for each of these people."""
        names = validated(CrowdInvitationSerializer, request.data)["names"]
        with transaction.atomic():
            links = [{"name": name, "url": workers.invite(self.project, name)[1]} for name in names]
        return Response({"links": links}, 201)


class WorkerLink(CrowdAPI):
    @extend_schema(request=None, responses=CrowdLinksSerializer)
    def post(self, request: Request, worker_id: int) -> Response:
        """Replace a worker's link."""
        worker = self.worker(worker_id)
        if worker.platform != Platform.HOSTED or worker.simulated:
            raise Refused("Only people who work on the hosted pages have a link.")
        url = workers.public_url("work", workers.new_token(worker))
        return Response({"links": [{"name": worker.name, "url": url}]})


class WorkerBlock(CrowdAPI):
    @extend_schema(request=CrowdBlockSerializer, responses=CrowdWorkerSerializer)
    def post(self, request: Request, worker_id: int) -> Response:
        """Block a worker. Their answers stop counting, and their work is still paid."""
        worker = self.worker(worker_id)
        hard = validated(CrowdBlockSerializer, request.data)["hard"]
        workers.block(worker, f"Blocked by {self.user.get_username()}.", hard)
        return Response(CrowdWorkerSerializer(worker).data)

    @extend_schema(responses={200: CrowdWorkerSerializer})
    def delete(self, request: Request, worker_id: int) -> Response:
        """Undo a block."""
        worker = self.worker(worker_id)
        workers.unblock(worker)
        return Response(CrowdWorkerSerializer(worker).data)


class SharedLink(CrowdAPI):
    @extend_schema(request=None, responses=CrowdLinksSerializer)
    def post(self, request: Request) -> Response:
        """Open a link that anyone can join by, in place of any earlier one."""
        url = workers.open_shared_link(self.project)
        return Response({"links": [{"name": "Shared link", "url": url}]})

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Close the shared link. Those who have joined keep their own links."""
        workers.close_shared_link(self.project)
        return Response(status=204)
