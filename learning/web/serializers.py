from typing import Any

from rest_framework import serializers

from annotation.codes import NO_INDUSTRY
from annotation.formats.limits import MAX_TITLE_CHARACTERS
from foundation.api import IdField
from learning.candidates import TITLES
from learning.models import Analysis, ModelVersion, Slot, SuspectLabel
from learning.suspects import MOST_LISTED

MOST_TITLES = 1000


class RetrainOrderSerializer(serializers.Serializer):
    slot = serializers.ChoiceField(Slot.choices, required=False, help_text="Train only this one.")


class CandidateSearchSerializer(serializers.Serializer):
    limit = serializers.IntegerField(
        default=TITLES, min_value=1, max_value=100_000, help_text="How many titles to parse."
    )


class ModelVersionSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=", ".join(ModelVersion.State.values))
    has_files = serializers.BooleanField(help_text="False once the version has been pruned.")
    promoted_by = serializers.CharField(source="promoted_by.username", allow_null=True)

    class Meta:
        model = ModelVersion
        fields = [
            "number",
            "slot",
            "state",
            "note",
            "labels",
            "scores",
            "cross_validated",
            "has_files",
            "created",
            "promoted",
            "promoted_by",
        ]


class VersionDataSerializer(serializers.Serializer):
    annotations = serializers.ListField(child=serializers.IntegerField())
    checksums = serializers.DictField(child=serializers.CharField())


class ConfusionSerializer(serializers.Serializer):
    labelled = serializers.CharField(allow_null=True, help_text="Null for what the model made up.")
    predicted = serializers.CharField(allow_null=True, help_text="Null for what it missed.")
    total = serializers.IntegerField()
    examples = serializers.ListField(child=serializers.DictField())


class VersionComparisonSerializer(serializers.Serializer):
    items = serializers.IntegerField(help_text="How many items both were tested on.")
    first = serializers.DictField()
    second = serializers.DictField()
    first_better = serializers.IntegerField()
    second_better = serializers.IntegerField()
    differences = serializers.ListField(child=serializers.DictField())


class LabelAnalysisSerializer(serializers.ModelSerializer):
    class Meta:
        model = Analysis
        fields = ["labels", "curve", "matrix", "sizes", "created"]


class SuspectLabelSerializer(serializers.ModelSerializer):
    text = serializers.CharField(source="item.text")
    stored = serializers.JSONField(source="annotation.value")

    class Meta:
        model = SuspectLabel
        fields = ["item", "text", "stored", "proposal", "doubt", "explanation"]


class SecondLookSerializer(serializers.Serializer):
    items = serializers.ListField(
        child=IdField(),
        max_length=MOST_LISTED,
        help_text="Ids of listed items.",
    )


class SecondLookSentSerializer(serializers.Serializer):
    sent = serializers.IntegerField()


class TitleToParseSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=MAX_TITLE_CHARACTERS, trim_whitespace=False)
    industry = serializers.CharField(max_length=12, default=NO_INDUSTRY)


class TitlesToParseSerializer(serializers.Serializer):
    titles = serializers.ListField(
        child=TitleToParseSerializer(), min_length=1, max_length=MOST_TITLES
    )


class ParsedTitleSerializer(TitleToParseSerializer):
    spans = serializers.ListField(child=serializers.DictField())


class ParsedTitlesSerializer(serializers.Serializer):
    model = serializers.CharField()
    titles = ParsedTitleSerializer(many=True)


class PageToReadSerializer(serializers.Serializer):
    interest = serializers.CharField(max_length=200)
    html = serializers.CharField(required=False, allow_blank=True)
    file = serializers.FileField(required=False, help_text="In place of `html`, as multipart.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        from annotation.dom import MAX_BYTES  # the HTML parser is slow to load

        if bool(attrs.get("html")) == ("file" in attrs):
            raise serializers.ValidationError("Give either the page's HTML or its file.")
        if (attrs["file"].size if "file" in attrs else len(attrs["html"])) > MAX_BYTES:
            raise serializers.ValidationError(f"A page may be {MAX_BYTES // 10**6} MB at most.")
        return attrs


class ExtractedNodeSerializer(serializers.Serializer):
    node = serializers.IntegerField()
    text = serializers.CharField()
    confidence = serializers.FloatField()
    locator = serializers.CharField(help_text="An XPath into the HTML.")


class ExtractionSerializer(serializers.Serializer):
    model = serializers.CharField()
    notice = serializers.CharField(help_text="Why the rules answered, if they did.")
    nodes = ExtractedNodeSerializer(many=True)
