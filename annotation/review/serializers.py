"""What the review endpoints take and give."""

from typing import Any

from rest_framework import serializers

from annotation.models import Annotation, Comment
from annotation.review.agreement import Agreement, Score
from foundation.api import IdField

LONGEST_COMMENT = 2000


class HistoryAnnotationSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", allow_null=True)
    kind = serializers.CharField(help_text=", ".join(Annotation.Kind.values))

    class Meta:
        model = Annotation
        fields = [
            "id",
            "kind",
            "author",
            "round",
            "value",
            "covers",
            "began_from",
            "seconds",
            "created",
        ]


class ItemCommentSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", read_only=True)
    sent_to = serializers.CharField(source="sent_to.username", read_only=True, allow_null=True)
    text = serializers.CharField(max_length=LONGEST_COMMENT)

    class Meta:
        model = Comment
        fields = ["id", "author", "text", "is_flag", "resolved", "sent_to", "created"]
        read_only_fields = ["resolved", "created"]


class PickSerializer(serializers.Serializer):
    annotation = IdField()
    seen = IdField(
        min_value=0,
        required=False,
        help_text="The newest annotation that you saw. If there is a newer answer, you get 409.",
    )


class SendBackSerializer(serializers.Serializer):
    annotation = IdField()
    comment = serializers.CharField(max_length=LONGEST_COMMENT)


class ReviewCursorSerializer(serializers.Serializer):
    after = IdField(min_value=0, default=0)


class AgreementScoreSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField()
    units = serializers.IntegerField(help_text="The spans or nodes that were compared.")


class NamedAgreementSerializer(AgreementScoreSerializer):
    name = serializers.CharField()


class AnnotatorPerformanceSerializer(serializers.Serializer):
    answers = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True, help_text="The median for an item.")
    timed = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True, help_text="Gold items wholly right.")
    gold = AgreementScoreSerializer(help_text="F1 against the gold items.")
    accepts_wrong = serializers.FloatField(allow_null=True)
    wrong_prelabels = serializers.IntegerField()


class QualitySerializer(serializers.Serializer):
    measure = serializers.CharField(help_text="`span_f1` for titles, `fleiss_kappa` for pages.")
    overall = AgreementScoreSerializer()
    identical = serializers.IntegerField(help_text="Items on which all answers were the same.")
    by_type = NamedAgreementSerializer(many=True, help_text="For pages, by interest.")
    by_annotator = NamedAgreementSerializer(many=True)
    by_pair = NamedAgreementSerializer(many=True)
    annotators = serializers.DictField(child=AnnotatorPerformanceSerializer())


def _named(scores: dict[str, Score]) -> list[dict[str, Any]]:
    return [
        {"name": name, "value": score.value, "items": score.items, "units": score.units}
        for name, score in sorted(scores.items())
    ]


def agreement_fields(agreement: Agreement) -> dict[str, Any]:
    pairs = {" and ".join(names): score for names, score in agreement.by_pair.items()}
    return {
        "overall": agreement.overall,
        "identical": agreement.identical,
        "by_type": _named(agreement.by_group),
        "by_annotator": _named(agreement.by_annotator),
        "by_pair": _named(pairs),
    }
