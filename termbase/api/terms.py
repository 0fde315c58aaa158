"""Endpoints for terms."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.exports.responses import download
from annotation.formats.limits import MAX_URL_CHARACTERS
from annotation.models import Role
from foundation.api import IdField, validated
from foundation.errors import Refused
from jobs.serializers import JobSerializer
from termbase import candidates, decisions, editing, exchange, merging, search
from termbase.api.common import (
    ChangedCountSerializer,
    TableUploadSerializer,
    start_import,
)
from termbase.dictionaries import terms_of
from termbase.matcher import MAX_TERM_LENGTH
from termbase.models import Term, TermEvent

ACTIONS = {
    "accept": decisions.accept,
    "reject": decisions.reject,
    "retire": decisions.retire,
    "reopen": decisions.reopen,
    "restore": decisions.restore,
    "unmerge": merging.unmerge,
    "keep_apart": merging.keep_apart,
}


class TermSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Term.State.values)}.")
    source = serializers.CharField()  # type: ignore[assignment]

    class Meta:
        model = Term
        fields = [
            "id",
            "text",
            "type",
            "industry",
            "interest",
            "url",
            "state",
            "source",
            "confidence",
            "quantity",
            "merged_into",
            "accepted_at",
        ]


class TermEventSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)

    class Meta:
        model = TermEvent
        fields = ["text", "user", "created"]


class TermStorySerializer(serializers.Serializer):
    term = TermSerializer()
    titles = serializers.ListField(child=serializers.CharField())
    crowd_answers = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField())
    )
    decided_by = serializers.CharField(allow_null=True)
    history = TermEventSerializer(many=True)


class TermInputSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=MAX_TERM_LENGTH)
    type = serializers.CharField(max_length=60)
    industry = serializers.CharField(max_length=60, required=False)
    url = serializers.CharField(max_length=MAX_URL_CHARACTERS, required=False, allow_blank=True)


class TermFilterSerializer(serializers.Serializer):
    q = serializers.CharField(max_length=MAX_TERM_LENGTH, required=False, allow_blank=True)
    state = serializers.ChoiceField(Term.State.choices, required=False)
    type = serializers.CharField(max_length=12, required=False, allow_blank=True)
    industry = serializers.CharField(max_length=12, required=False, allow_blank=True)


class TermExportSerializer(TermFilterSerializer):
    format = serializers.ChoiceField(list(exchange.FILE_NAMES), default="csv")


class TermIdsSerializer(serializers.Serializer):
    ids = serializers.ListField(child=IdField(), max_length=1000)

    def validate_ids(self, ids: list[int]) -> list[int]:
        if not ids:
            raise Refused("Choose at least one term first.")
        return ids


class TermActionSerializer(TermIdsSerializer):
    action = serializers.ChoiceField(list(ACTIONS))


class TermMergeSerializer(TermIdsSerializer):
    into = IdField(required=False, help_text="The term that stays. By default the first of `ids`.")


class HintQuerySerializer(serializers.Serializer):
    text = serializers.CharField(max_length=2000)


class HintedTermSerializer(serializers.ModelSerializer):
    class Meta:
        model = Term
        fields = ["text", "type", "industry"]


class HintSerializer(serializers.Serializer):
    text = serializers.CharField()
    terms = HintedTermSerializer(many=True)


class SpellingsSerializer(serializers.Serializer):
    groups = serializers.ListField(child=TermSerializer(many=True))


class TermList(ProjectAPI):
    read_role = Role.ANNOTATOR

    @extend_schema(
        operation_id="terms_list",
        parameters=[TermFilterSerializer],
        responses=TermSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """Search the dictionary, or the terms in another state."""
        filters = validated(TermFilterSerializer, request.query_params)
        return self.page_of(search.search(self.project, **filters), TermSerializer)

    @extend_schema(request=TermInputSerializer, responses={201: TermSerializer})
    def post(self, request: Request) -> Response:
        """Put a term in the dictionary."""
        new = editing.NewTerm(**validated(TermInputSerializer, request.data))
        return Response(TermSerializer(editing.add_term(self.project, new, self.user)).data, 201)


class TermDetail(ProjectAPI):
    read_role = Role.REVIEWER

    @extend_schema(responses=TermStorySerializer)
    def get(self, request: Request, term_id: int) -> Response:
        """A term with its titles, its crowd answers and its history."""
        term = get_object_or_404(terms_of(self.project), pk=term_id)
        items = candidates.examples(self.project, [term], candidates.EVIDENCE_KEPT)[term.pk]
        story = {
            "term": term,
            "titles": [item.text for item in items],
            "crowd_answers": term.crowd_answers or [],
            "decided_by": term.decided_by,
            "history": term.events.select_related("user").order_by("pk"),
        }
        return Response(TermStorySerializer(story).data)

    @extend_schema(request=TermInputSerializer, responses=TermSerializer)
    def patch(self, request: Request, term_id: int) -> Response:
        """Change a term's text, type, industry or URL."""
        term = get_object_or_404(terms_of(self.project), pk=term_id)
        changes = validated(TermInputSerializer, request.data, partial=True)
        return Response(TermSerializer(editing.edit(self.project, term, self.user, **changes)).data)


class TermActions(ProjectAPI):
    @extend_schema(request=TermActionSerializer, responses=ChangedCountSerializer)
    def post(self, request: Request) -> Response:
        """Decide on terms. Those whose state does not allow the action are left as they are."""
        data = validated(TermActionSerializer, request.data)
        act = ACTIONS[data["action"]]
        return Response({"changed": act(self.project, data["ids"], self.user)})


class TermMerge(ProjectAPI):
    @extend_schema(request=TermMergeSerializer, responses=ChangedCountSerializer)
    def post(self, request: Request) -> Response:
        """Make terms spellings of another term."""
        data = validated(TermMergeSerializer, request.data)
        term = get_object_or_404(terms_of(self.project), pk=data.get("into", data["ids"][0]))
        return Response({"changed": merging.merge(self.project, term, data["ids"], self.user)})


class TermSpellings(ProjectAPI):
    @extend_schema(responses=SpellingsSerializer)
    def get(self, request: Request) -> Response:
        """Up to 50 groups of terms that look like spellings of one another."""
        return Response(SpellingsSerializer({"groups": search.variant_groups(self.project)}).data)


class TermHint(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(parameters=[HintQuerySerializer], responses=HintSerializer)
    def get(self, request: Request) -> Response:
        """Whether the dictionary has this text, and as what."""
        text = validated(HintQuerySerializer, request.query_params)["text"]
        terms = search.hints(self.project, text)
        return Response(HintSerializer({"text": text, "terms": terms}).data)


class TermImport(ProjectAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TableUploadSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Import terms from a table, JSONL or spaCy patterns."""
        return start_import(self, "termbase.import_terms")


class TermExport(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(parameters=[TermExportSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """Download the dictionary with its merged spellings, or the terms that a filter finds."""
        filters = dict(validated(TermExportSerializer, request.query_params))
        format = filters.pop("format")
        terms = search.for_export(self.project, **filters)
        return download(exchange.export(terms, format), exchange.FILE_NAMES[format])
