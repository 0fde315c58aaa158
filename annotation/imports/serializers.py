from typing import Any

from rest_framework import serializers

from annotation.formats import limits
from annotation.imports import reports
from annotation.imports.options import INTEREST_LENGTH
from annotation.models import Category, ImportProblem, ImportRun
from jobs.serializers import JobSerializer

_MOST_PAIRS = 500


class NamePairs(serializers.JSONField):
    """An object whose values are text. In a multipart form it comes as JSON."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        pairs = super().to_internal_value(data)
        if not isinstance(pairs, dict) or len(pairs) > _MOST_PAIRS:
            raise serializers.ValidationError(f"Give an object of at most {_MOST_PAIRS} names.")
        text = serializers.CharField(allow_blank=True, max_length=500, trim_whitespace=False)
        return {text.run_validation(name): text.run_validation(v) for name, v in pairs.items()}


class Flag(serializers.BooleanField):
    default_empty_html = serializers.empty  # a form that leaves it out does not mean "no"


class ImportOptionsSerializer(serializers.Serializer):
    industry = serializers.CharField(
        required=False, allow_blank=True, max_length=60, help_text="For rows that name none."
    )
    interest = serializers.CharField(
        required=False, allow_blank=True, max_length=INTEREST_LENGTH, help_text="For pages."
    )
    interests = NamePairs(required=False, help_text='By file, such as {"a.html": "hiking"}.')
    columns = NamePairs(required=False, help_text='Such as {"title": "Artikel", "id": ""}.')
    labels = NamePairs(required=False, help_text='Such as {"ORG": "BN", "DATE": ""}.')
    encoding = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=40,
        help_text="Of text files of titles, such as Windows-1251 or Shift-JIS.",
    )
    has_header = Flag(required=False)
    clicks_only = Flag(required=False, help_text="Set quantities, and add no title.")
    all_types = Flag(required=False, help_text="The labels also cover the types they never use.")


class ImportUploadSerializer(ImportOptionsSerializer):
    files = serializers.ListField(child=serializers.FileField(), min_length=1)
    draft = Flag(required=False, help_text="Keep the files for a preview, and do not start.")


class ImportWaitSerializer(serializers.Serializer):
    wait = serializers.IntegerField(
        default=0, min_value=0, max_value=25, help_text="Seconds to wait for the import to end."
    )


class ImportRunSerializer(serializers.ModelSerializer):
    summary = serializers.SerializerMethodField()
    job = JobSerializer(allow_null=True)

    class Meta:
        model = ImportRun
        fields = [
            "id",
            "name",
            "state",
            "summary",
            "counts",
            "notes",
            "sources",
            "unknown_labels",
            "error",
            "options",
            "job",
            "created",
        ]

    def get_summary(self, run: ImportRun) -> str:
        return reports.summary(run)


class ImportProblemSerializer(serializers.ModelSerializer):
    class Meta:
        model = ImportProblem
        fields = ["file", "place", "reason"]


class ImportPreviewSerializer(serializers.Serializer):
    file = serializers.CharField()
    format = serializers.CharField()
    error = serializers.CharField(help_text="Why the import cannot start as it is, or empty.")
    remarks = serializers.ListField(child=serializers.CharField(), help_text="Guesses to check.")
    header = serializers.ListField(child=serializers.CharField())
    columns = serializers.DictField(child=serializers.CharField())
    labels = serializers.DictField(child=serializers.CharField(allow_null=True))
    rows = serializers.ListField(child=serializers.DictField())
    problems = serializers.ListField(child=serializers.DictField())
    checked = serializers.IntegerField(help_text="How many rows were looked at.")
    refused = serializers.IntegerField()


class ShopCategorySerializer(serializers.ModelSerializer):
    name = serializers.CharField(max_length=limits.MAX_NAME_CHARACTERS)
    industry = serializers.CharField(max_length=60)

    class Meta:
        model = Category
        fields = ["name", "industry", "is_guess"]
        read_only_fields = ["is_guess"]
