"""The endpoints that the editors talk to."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import answers, assignments, statements
from annotation.access import ProjectAPI
from annotation.editor import cards, serializers, terms
from annotation.models import Annotation, Assignment, Item, Role
from annotation.spans import Span
from foundation.api import validated
from foundation.errors import Refused

RECENT_ANSWERS = 10
RECENT_SKIPS = 50


class EditorAPI(ProjectAPI):
    role = Role.ANNOTATOR
    pagination_class = None

    def assignment(self, pk: int) -> Assignment:
        if assignment := statements.own_assignment(self.project.pk, self.user.pk, pk):
            return assignment
        raise Http404("This item was not handed to you, or it has been removed.")

    def next_cards(self, asked: dict[str, Any]) -> list[cards.Card]:
        taken = assignments.take(self.project, self.user, asked["count"], asked["have"])
        return [cards.of_assignment(self.project, assignment) for assignment in taken]


class Take(EditorAPI):
    @extend_schema(request=serializers.TakeSerializer, responses=serializers.NextCardsSerializer)
    def post(self, request: Request) -> Response:
        """Take the next items from the queue for 30 minutes, and keep those that you `have`."""
        asked = validated(serializers.TakeSerializer, request.data)
        return Response({"next": self.next_cards(asked)})


class Leave(EditorAPI):
    @extend_schema(request=serializers.LeaveSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Return items that you took to the queue, unless you take them again within a minute."""
        ids = validated(serializers.LeaveSerializer, request.data)["assignments"]
        assignments.leave(self.project, self.user, ids)
        return Response(status=204)


class Answer(EditorAPI):
    @extend_schema(
        request=serializers.SubmissionSerializer, responses=serializers.SubmittedSerializer
    )
    def post(self, request: Request, pk: int) -> Response:
        """Answer an item, or correct your answer, and take the next items."""
        sent = validated(serializers.SubmissionSerializer, request.data)
        stored = answers.submit(
            self.project, self.assignment(pk), sent["value"], sent["key"], sent["seconds"]
        )
        late = stored.kind == Annotation.Kind.LATE
        return Response({"late": late, "next": self.next_cards(sent)})


class Skip(EditorAPI):
    @extend_schema(request=serializers.TakeSerializer, responses=serializers.NextCardsSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Leave an item to other people, and take the next items."""
        asked = validated(serializers.TakeSerializer, request.data)
        assignments.skip(self.assignment(pk))
        return Response({"next": self.next_cards(asked)})


class Flag(EditorAPI):
    @extend_schema(request=serializers.FlagSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Ask a reviewer to look at an item."""
        text = validated(serializers.FlagSerializer, request.data)["text"]
        answers.flag(self.assignment(pk), text)
        return Response(status=204)


class OwnAssignments(EditorAPI):
    @extend_schema(
        operation_id="own_assignments",
        parameters=[serializers.OwnQuerySerializer],
        responses=serializers.OwnAssignmentsSerializer,
    )
    def get(self, request: Request) -> Response:
        """Your latest answers, or the items that you skipped."""
        skipped = validated(serializers.OwnQuerySerializer, request.query_params)["skipped"]
        state = Assignment.State.SKIPPED if skipped else Assignment.State.DONE
        rows = self.user.assignments.filter(project=self.project, state=state)
        newest = rows.order_by("-pk").select_related("item")
        latest = [
            assignment
            for assignment in newest[: RECENT_SKIPS if skipped else RECENT_ANSWERS]
            if assignment.item.state in Item.VISIBLE
        ]
        listed = [
            {"id": assignment.pk, "text": assignment.item.text, "answer": answer}
            for assignment, answer in zip(latest, cards.own_answers(latest), strict=True)
        ]
        return Response({"count": rows.count(), "latest": listed})


class OwnAssignment(EditorAPI):
    @extend_schema(responses=serializers.CardSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """An item that was handed to you, with your answer if you gave one."""
        assignment = self.assignment(pk)
        if assignment.item.state not in Item.VISIBLE:
            raise Http404("This item has been deleted.")
        (answer,) = cards.own_answers([assignment])
        return Response(cards.of_assignment(self.project, assignment) | {"answer": answer})


class Requeue(EditorAPI):
    @extend_schema(request=None, responses=serializers.ItemsChangedSerializer)
    def post(self, request: Request) -> Response:
        """Put all that you skipped back in your queue."""
        return Response({"count": assignments.requeue_skipped(self.project, self.user)})


class TermAPI(EditorAPI):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.project.has_titles:
            raise Refused("Terms are labelled in titles, and this project holds pages.")


class TermUsage(TermAPI):
    @extend_schema(
        parameters=[serializers.UsageQuerySerializer],
        responses=serializers.TermUsageSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """How a term was labelled in your own answers and in recent agreed labels."""
        asked = validated(serializers.UsageQuerySerializer, request.query_params)
        uses = terms.usage(self.project, self.user, asked["text"], asked["besides"])
        return Response([{"type": u.label, "titles": u.titles, "example": u.example} for u in uses])


class Occurrences(TermAPI):
    @extend_schema(
        parameters=[serializers.OccurrenceQuerySerializer],
        responses=serializers.OccurrencesSerializer,
    )
    def get(self, request: Request) -> Response:
        """Where a term occurs in unlabelled titles. Ask again with `after` until that is null."""
        asked = validated(serializers.OccurrenceQuerySerializer, request.query_params)
        found, after = terms.occurrences(self.project, self.user, asked["text"], asked["after"])
        return Response({"places": [place._asdict() for place in found], "after": after})

    @extend_schema(
        request=serializers.ApplyToAllSerializer, responses=serializers.ItemsChangedSerializer
    )
    def post(self, request: Request) -> Response:
        """Give these places one type. That settles the spans, and not the rest of their titles."""
        sent = validated(serializers.ApplyToAllSerializer, request.data)
        chosen = [(p["item"], Span(p["start"], p["end"], sent["type"])) for p in sent["places"]]
        return Response({"count": terms.apply(self.project, self.user, chosen)})


class ItemLabel(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(request=serializers.DecisionSerializer, responses=serializers.DecidedSerializer)
    def put(self, request: Request, item_id: int) -> Response:
        """Set an item's label as a reviewer. This settles a dispute."""
        sent = validated(serializers.DecisionSerializer, request.data)
        item = get_object_or_404(Item.objects, project=self.project, pk=item_id)
        return Response({"id": answers.decide(item, self.user, sent["value"], sent["key"]).pk})
