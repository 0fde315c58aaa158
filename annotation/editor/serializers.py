"""What the editors' endpoints accept, and descriptions of what they answer."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.assignments import MOST_HELD
from annotation.labels import Value
from foundation.api import IdField

MOST_PARTS = 100_000

_INTEGER = {"type": "integer"}
_SPAN = {
    "type": "object",
    "properties": {"start": _INTEGER, "end": _INTEGER, "label": {"type": "string"}},
    "required": ["start", "end", "label"],
}
_LABEL = {
    "type": "object",
    "description": "A title's `spans` (code points, end exclusive), or a page's `nodes` by id.",
    "properties": {
        "spans": {"type": "array", "items": _SPAN},
        "nodes": {"type": "array", "items": _INTEGER},
        "off_topic": {"type": "boolean"},
    },
}


def _is_span(span: Any) -> bool:
    return isinstance(span, dict) and [
        type(span.get(name)) for name in ("start", "end", "label")
    ] == [int, int, str]


@extend_schema_field(_LABEL)
class LabelField(serializers.Field):
    """Checks a label's shape directly: nested serializers would double the cost of a submit."""

    def to_internal_value(self, data: Any) -> Value:
        if not isinstance(data, dict):
            raise serializers.ValidationError("A label is an object with `spans` or `nodes`.")
        spans, nodes = data.get("spans", []), data.get("nodes", [])
        if not (isinstance(spans, list) and all(map(_is_span, spans))):
            raise serializers.ValidationError(
                "`spans` is a list of objects with a whole `start` and `end`, and a `label`."
            )
        if not (isinstance(nodes, list) and all(type(node) is int for node in nodes)):
            raise serializers.ValidationError("`nodes` is a list of node ids.")
        if not isinstance(data.get("off_topic", False), bool):
            raise serializers.ValidationError("`off_topic` is true or false.")
        if len(spans) + len(nodes) > MOST_PARTS:
            raise serializers.ValidationError(f"A label has {MOST_PARTS:,} parts at most.")
        if not all(span["label"].isprintable() for span in spans):
            raise serializers.ValidationError("A span's `label` is the code of a type.")
        return data


class TakeSerializer(serializers.Serializer):
    count = serializers.IntegerField(
        min_value=0, max_value=MOST_HELD, default=1, help_text="How many items to hand out."
    )
    have = serializers.ListField(
        child=IdField(), max_length=100, default=list, help_text="Assignments to keep, not resend."
    )


class LeaveSerializer(serializers.Serializer):
    assignments = serializers.ListField(child=IdField(), max_length=100)


class DecisionSerializer(serializers.Serializer):
    value = LabelField()
    key = serializers.UUIDField(default=None, help_text="Sending a key again stores nothing new.")


class SubmissionSerializer(TakeSerializer, DecisionSerializer):
    seconds = serializers.FloatField(min_value=0, max_value=86_400, default=None)


class FlagSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=2000, allow_blank=True, default="")


class OwnQuerySerializer(serializers.Serializer):
    skipped = serializers.BooleanField(default=False, help_text="Skips instead of answers.")


class UsageQuerySerializer(serializers.Serializer):
    text = serializers.CharField(max_length=500)
    besides = IdField(default=None, help_text="An item to leave out.")


class OccurrenceQuerySerializer(serializers.Serializer):
    text = serializers.CharField(max_length=500)
    after = IdField(min_value=0, default=0)


class PlaceSerializer(serializers.Serializer):
    item = IdField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class ApplyToAllSerializer(serializers.Serializer):
    type = serializers.CharField(max_length=12)
    places = serializers.ListField(child=PlaceSerializer(), max_length=500)


# The rest describe answers for the API's schema. The views build those as plain dicts.


class CardSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The assignment.")
    item = serializers.IntegerField()
    text = serializers.CharField(allow_blank=True)
    reason = serializers.CharField()
    reason_detail = serializers.CharField(allow_blank=True)
    urgent = serializers.BooleanField(help_text="A person or the crowd has asked about it.")
    prelabel = LabelField(allow_null=True)
    suggested_by = serializers.CharField(allow_blank=True)
    answer = LabelField(required=False, allow_null=True, help_text="Your own latest answer.")
    industry = serializers.CharField(required=False)
    shop = serializers.CharField(
        required=False, allow_blank=True, help_text="The brand and category in the shop’s feed."
    )
    tokens = serializers.ListField(required=False, help_text="A title's [start, end] pairs.")
    alternatives = serializers.ListField(required=False, help_text="The model's runners-up.")
    interest = serializers.CharField(required=False, allow_blank=True)
    url = serializers.CharField(required=False, allow_blank=True)
    nodes = serializers.ListField(required=False, help_text="A page's [id, parent, tag, text].")


class NextCardsSerializer(serializers.Serializer):
    next = CardSerializer(many=True)


class SubmittedSerializer(NextCardsSerializer):
    late = serializers.BooleanField(help_text="The item had moved on, so this does not count.")


class OwnAssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField(allow_blank=True)
    answer = LabelField(allow_null=True)


class OwnAssignmentsSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    latest = OwnAssignmentSerializer(many=True)


class ItemsChangedSerializer(serializers.Serializer):
    count = serializers.IntegerField()


class DecidedSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The annotation that is now the item's label.")


class TermUsageSerializer(serializers.Serializer):
    type = serializers.CharField(allow_null=True, help_text="Null: not a term of its own.")
    titles = serializers.IntegerField()
    example = serializers.CharField()


class OccurrenceSerializer(PlaceSerializer):
    text = serializers.CharField()


class OccurrencesSerializer(serializers.Serializer):
    places = OccurrenceSerializer(many=True)
    after = serializers.IntegerField(allow_null=True, help_text="Where to go on; null at the end.")
