"""The data browser's endpoints."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.access import ProjectAPI
from annotation.browse import bulk, deleting, filters, history, listing, search, serializers
from annotation.models import Assignment, Role
from annotation.review.cases import Case
from foundation.api import validated
from foundation.parsers import BoundedJSONParser
from jobs.models import Job
from jobs.serializers import JobSerializer

OUTCOMES = {200: serializers.BulkOutcomeSerializer, 202: JobSerializer}


class ItemList(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        operation_id="items_list",
        parameters=[filters.ItemFilterSerializer, serializers.ItemPagingSerializer],
        responses=serializers.ItemPageSerializer,
    )
    def get(self, request: Request) -> Response:
        """Search, filter and sort the items."""
        paging = validated(serializers.ItemPagingSerializer, request.query_params)
        selection = filters.select(self.project, filters.parse(request.query_params))
        rows, after = listing.page(selection, paging["after"], paging["page_size"])
        following = after and replace_query_param(request.build_absolute_uri(), "after", after)
        return Response({"results": rows, "next": following})


class ItemCount(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        parameters=[filters.ItemFilterSerializer], responses=serializers.ItemCountSerializer
    )
    def get(self, request: Request) -> Response:
        """Count the items that filters choose. Unlike a list page, this may read every item."""
        return Response({"count": filters.filter_items(self.project, request.query_params).count()})


class ItemDetail(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(responses=serializers.ItemDetailSerializer)
    def get(self, request: Request, item_id: int) -> Response:
        """An item with its full history."""
        item = history.find(self.project, item_id)
        case = Case(self.project, item)
        detail = listing.rows_of([item.pk])[0] | {
            "nodes": None if self.project.has_titles else item.body.nodes,
            "annotations": case.annotations,
            "comments": case.comments,
            "skipped_by": history.names(item, Assignment.State.SKIPPED),
        }
        return Response(serializers.ItemDetailSerializer(detail).data)


def _answer(outcome: dict[str, Any] | Job) -> Response:
    if isinstance(outcome, Job):
        return Response(JobSerializer(outcome).data, 202)
    return Response(outcome)


class ChoiceAPI(ProjectAPI):
    # In a form, a misspelt filter would go unnoticed and choose every item.
    parser_classes = [BoundedJSONParser]


class Bulk(ChoiceAPI):
    role = Role.REVIEWER

    @extend_schema(request=serializers.BulkOrderSerializer, responses=OUTCOMES)
    def post(self, request: Request) -> Response:
        """Act on the items with these `ids`, or on all that a `filter` chooses.

        More than 1,000 go to a job. `set_industry`, `delete` and `restore` are for admins.
        """
        fields = validated(serializers.BulkOrderSerializer, request.data)
        order = bulk.Order(**fields, newest=search.newest_id())
        if not self.user_role.includes(bulk.ACTIONS[order.action].role):
            raise PermissionDenied("Only an admin may do this.")
        return _answer(bulk.start(self.project, self.user, order))


class DeletionPreview(ChoiceAPI):
    @extend_schema(request=serializers.ItemChoiceSerializer, responses=serializers.LossSerializer)
    def post(self, request: Request) -> Response:
        """Say what deleting these items would take with it. Nothing is changed."""
        order = bulk.Order("delete", **validated(serializers.ItemChoiceSerializer, request.data))
        return Response(deleting.loss(self.project, order.items(self.project))._asdict())


class DeletionList(ProjectAPI):
    @extend_schema(responses=serializers.DeletionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the deletions that can be undone, newest first."""
        return self.page_of(history.undoable(self.project), serializers.DeletionSerializer)


class DeletionUndo(ProjectAPI):
    @extend_schema(request=None, responses=OUTCOMES)
    def post(self, request: Request, pk: int) -> Response:
        """Bring back the items of a deletion, with their labels and their place in the queue."""
        deletion = get_object_or_404(self.project.deletions, pk=pk)
        order = bulk.Order("restore", deletion=deletion.pk)
        return _answer(bulk.start(self.project, self.user, order))
