"""Endpoints for links and payback."""

from decimal import Decimal

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.models import Role
from foundation.api import validated
from foundation.errors import Refused
from jobs.serializers import JobSerializer
from termbase import editing, links
from termbase.api.common import TableUploadSerializer, start_import
from termbase.linker.lexicon import NEVER_ALONE
from termbase.models import LinkSettings, PaybackSettings
from termbase.payback import report


class LinkRulesSerializer(serializers.ModelSerializer):
    types = serializers.ListField(child=serializers.CharField(max_length=60), max_length=100)
    max_links = serializers.IntegerField(min_value=0, max_value=1000)
    blocked = serializers.CharField(max_length=200_000, allow_blank=True)

    class Meta:
        model = LinkSettings
        exclude = ["id", "project"]

    def validate_types(self, types: list[str]) -> list[str]:
        codes = list(dict.fromkeys(map(editing.type_codes(self.context["project"]).read, types)))
        if alone := NEVER_ALONE.intersection(codes):
            raise Refused(f"A term of type {min(alone)} is never linked by itself.")
        return codes

    def validate_industry(self, industry: str) -> str:
        return editing.industry_codes(self.context["project"]).read(industry)

    def validate_shop_url(self, url: str) -> str:
        return editing.check_url(url)

    def validate_url_template(self, template: str) -> str:
        if editing.check_url(template) and "{query}" not in template:
            raise Refused("The URL template needs {query} where the mention's words go.")
        return template


class DocumentSerializer(serializers.Serializer):
    content = serializers.CharField(
        trim_whitespace=False, help_text="1,000,000 characters at most."
    )
    is_html = serializers.BooleanField(default=True, help_text="Plain text comes back as HTML.")
    industry = serializers.CharField(max_length=60, required=False, allow_blank=True)


class InsertedLinkSerializer(serializers.Serializer):
    text = serializers.CharField()
    url = serializers.CharField()


class SkippedMentionSerializer(serializers.Serializer):
    text = serializers.CharField()
    reason = serializers.CharField()


class LinkedDocumentSerializer(serializers.Serializer):
    html = serializers.CharField()
    links = InsertedLinkSerializer(many=True)
    skipped = SkippedMentionSerializer(many=True, help_text="The first 200.")


class PricesSerializer(serializers.ModelSerializer):
    currency = serializers.RegexField(r"^[A-Za-z]{3}$")
    click_value = serializers.DecimalField(10, 4, min_value=Decimal(0), allow_null=True)
    hourly_cost = serializers.DecimalField(10, 2, min_value=Decimal(0))

    class Meta:
        model = PaybackSettings
        fields = ["currency", "click_value", "hourly_cost"]

    def validate_currency(self, currency: str) -> str:
        return currency.upper()


class BreakEvenSerializer(serializers.Serializer):
    week = serializers.DateField()
    number = serializers.IntegerField(help_text="1 is the week in which the terms were added.")
    projected = serializers.BooleanField()


class PaybackLineSerializer(serializers.Serializer):
    name = serializers.CharField()
    lacking = serializers.CharField(source="effect.lacking", help_text="Why there is no figure.")
    added_clicks = serializers.IntegerField(allow_null=True)
    margin = serializers.FloatField(source="effect.margin", help_text="Half a 95% interval.")
    value = serializers.FloatField(allow_null=True, help_text="In cents, like the costs.")
    crowd_cost = serializers.FloatField()
    crowd_currency = serializers.CharField()
    annotation_cost = serializers.FloatField()
    break_even = BreakEvenSerializer(allow_null=True)


class PaybackSerializer(serializers.Serializer):
    settings = PricesSerializer()
    weeks = serializers.IntegerField()
    batches = PaybackLineSerializer(many=True)
    total = PaybackLineSerializer(allow_null=True)
    job = JobSerializer(allow_null=True, help_text="Set while newer figures are being measured.")


class LinkRules(ProjectAPI):
    serializer_class = LinkRulesSerializer

    def get(self, request: Request) -> Response:
        """The project's rules for links."""
        return Response(LinkRulesSerializer(links.settings_of(self.project)).data)

    def patch(self, request: Request) -> Response:
        """Change some of the rules."""
        context = {"project": self.project}
        changes = validated(LinkRulesSerializer, request.data, partial=True, context=context)
        LinkSettings.objects.filter(pk=links.settings_of(self.project).pk).update(**changes)
        return self.get(request)


class LinkDocument(ProjectAPI):
    # A publishing system's token should not need more rights than this.
    role = Role.ANNOTATOR

    @extend_schema(request=DocumentSerializer, responses=LinkedDocumentSerializer)
    def post(self, request: Request) -> Response:
        """Insert affiliate links into HTML or text."""
        data = validated(DocumentSerializer, request.data)
        industry = data.get("industry")
        code = editing.industry_codes(self.project).read(industry) if industry else None
        linked = links.link(self.project, data["content"], data["is_html"], code)
        return Response(LinkedDocumentSerializer(linked).data)


class Payback(ProjectAPI):
    @extend_schema(responses=PaybackSerializer)
    def get(self, request: Request) -> Response:
        """The clicks and value that each crowd batch has added, against its cost."""
        return Response(PaybackSerializer(report.report(self.project)).data)

    @extend_schema(request=PricesSerializer, responses=PricesSerializer)
    def patch(self, request: Request) -> Response:
        """Set what a click is worth and what an annotator's hour costs."""
        changes = validated(PricesSerializer, request.data, partial=True)
        PaybackSettings.objects.filter(pk=report.settings_of(self.project).pk).update(**changes)
        return Response(PricesSerializer(report.settings_of(self.project)).data)


class ClickImport(ProjectAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TableUploadSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Import a table of term, week and clicks."""
        return start_import(self, "termbase.import_clicks")
