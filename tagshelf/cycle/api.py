"""The weekly cycle's endpoints, and the report that they share with its page."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.models import Project
from crowd.cycle import outcome
from foundation.api import validated
from tagshelf.cycle import schedule, turns
from tagshelf.models import Cycle, CyclePlan


class CyclePlanSerializer(serializers.ModelSerializer):
    class Meta:
        model = CyclePlan
        exclude = ["id", "project"]
        read_only_fields = ["next_start"]


class CycleCrowdSerializer(serializers.Serializer):
    questions = serializers.IntegerField()
    accepted = serializers.IntegerField()
    added = serializers.IntegerField()
    cost_cents = serializers.IntegerField()
    currency = serializers.CharField()


class CycleSerializer(serializers.ModelSerializer):
    crowd = serializers.SerializerMethodField()

    class Meta:
        model = Cycle
        exclude = ["project", "step_began"]

    @extend_schema_field(CycleCrowdSerializer(allow_null=True))
    def get_crowd(self, cycle: Cycle) -> Any:
        return cycle.batch and CycleCrowdSerializer(outcome(cycle.batch)).data


def cycles_of(project: Project) -> QuerySet[Cycle]:
    return Cycle.objects.filter(project=project).select_related("batch").order_by("-number")


class Plan(ProjectAPI):
    serializer_class = CyclePlanSerializer

    def get(self, request: Request) -> Response:
        """The cycle's schedule and numbers."""
        return Response(CyclePlanSerializer(turns.plan_of(self.project)).data)

    def patch(self, request: Request) -> Response:
        """Change the cycle's schedule or numbers."""
        plan = turns.plan_of(self.project)
        for name, value in validated(CyclePlanSerializer, request.data, partial=True).items():
            setattr(plan, name, value)
        plan.next_start = schedule.next_start(plan, timezone.now())
        plan.save()
        return Response(CyclePlanSerializer(plan).data)


class Cycles(ProjectAPI):
    @extend_schema(operation_id="cycles_list", responses=CycleSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each turn's funnel, cost and F1, newest first."""
        return self.page_of(cycles_of(self.project), CycleSerializer)

    @extend_schema(request=None, responses={201: CycleSerializer})
    def post(self, request: Request) -> Response:
        """Start a turn now."""
        return Response(CycleSerializer(turns.advance(turns.start(self.project))).data, 201)


class GoOn(ProjectAPI):
    @extend_schema(request=None, responses=CycleSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Stop waiting for annotators, and retrain now."""
        cycle = get_object_or_404(cycles_of(self.project), pk=pk)
        return Response(CycleSerializer(turns.advance(cycle, go_on=True)).data)


class Stop(ProjectAPI):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """End a turn early. Its crowd batch goes on until it is cancelled."""
        turns.stop(get_object_or_404(cycles_of(self.project), pk=pk))
        return Response(status=204)
