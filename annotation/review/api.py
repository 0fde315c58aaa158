"""Endpoints for reviewers: disputes, flags, comments and quality."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation import answers
from annotation.access import ProjectAPI
from annotation.browse.listing import rows_of
from annotation.browse.serializers import ItemPageSerializer
from annotation.models import Item, Role
from annotation.review import adjudication, samples, serializers
from foundation.api import Pages, validated


class ReviewerAPI(ProjectAPI):
    role = Role.REVIEWER

    def item(self, item_id: int) -> Item:
        return get_object_or_404(Item.objects, project=self.project, pk=item_id)


class Waiting(ReviewerAPI):
    @extend_schema(parameters=[serializers.ReviewCursorSerializer], responses=ItemPageSerializer)
    def get(self, request: Request) -> Response:
        """List the items that are disputed or flagged, oldest first."""
        after = validated(serializers.ReviewCursorSerializer, request.query_params)["after"]
        items = adjudication.waiting(self.project, after, Pages.page_size + 1)
        page, more = items[: Pages.page_size], len(items) > Pages.page_size
        here = request.build_absolute_uri()
        return Response(
            {
                "results": rows_of([item.pk for item in page]),
                "next": replace_query_param(here, "after", page[-1].pk) if more else None,
            }
        )


class Pick(ReviewerAPI):
    @extend_schema(
        request=serializers.PickSerializer, responses={201: serializers.HistoryAnnotationSerializer}
    )
    def post(self, request: Request, item_id: int) -> Response:
        """Make one of the item's annotations its label, and resolve its flags."""
        item = self.item(item_id)
        fields = validated(serializers.PickSerializer, request.data)
        chosen = get_object_or_404(item.annotations, pk=fields["annotation"])
        decision = adjudication.pick(chosen, self.user, fields.get("seen"))
        return Response(serializers.HistoryAnnotationSerializer(decision).data, 201)


class SendBack(ReviewerAPI):
    @extend_schema(
        request=serializers.SendBackSerializer, responses={201: serializers.ItemCommentSerializer}
    )
    def post(self, request: Request, item_id: int) -> Response:
        """Send an answer back to its author with a comment. The item leaves the training data."""
        item = self.item(item_id)
        fields = validated(serializers.SendBackSerializer, request.data)
        answer = get_object_or_404(item.annotations, pk=fields["annotation"])
        comment = adjudication.send_back(answer, self.user, fields["comment"])
        return Response(serializers.ItemCommentSerializer(comment).data, 201)


class Comments(ReviewerAPI):
    @extend_schema(
        request=serializers.ItemCommentSerializer,
        responses={201: serializers.ItemCommentSerializer},
    )
    def post(self, request: Request, item_id: int) -> Response:
        """Comment on an item, or flag it for another reviewer."""
        item = self.item(item_id)
        fields = validated(serializers.ItemCommentSerializer, request.data)
        comment = item.comments.create(project=self.project, author=self.user, **fields)
        return Response(serializers.ItemCommentSerializer(comment).data, 201)


class Resolve(ReviewerAPI):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, item_id: int) -> Response:
        """Resolve the item's flags, and leave its label as it is."""
        answers.resolve_flags(self.item(item_id))
        return Response(status=204)


class Quality(ReviewerAPI):
    @extend_schema(responses=serializers.QualitySerializer)
    def get(self, request: Request) -> Response:
        """Agreement on the newest shared items, and each annotator's accuracy and pace."""
        people = samples.measure_people(self.project)
        report = {
            "measure": "span_f1" if self.project.has_titles else "fleiss_kappa",
            **serializers.agreement_fields(samples.measure_agreement(self.project)),
            "annotators": {user.username: performance for user, performance in people.items()},
        }
        return Response(serializers.QualitySerializer(report).data)
