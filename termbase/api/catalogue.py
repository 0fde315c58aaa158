"""Endpoints for the catalogue of product types."""

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.exports.responses import download, table_download
from annotation.formats.writers import jsonl_chunks
from annotation.models import Role
from foundation.api import validated
from termbase.api.common import ChangedCountSerializer
from termbase.catalogue import entries, pages, propose, shelves
from termbase.matcher import MAX_TERM_LENGTH


class InterestSearchSerializer(serializers.Serializer):
    q = serializers.CharField(max_length=200, default="", allow_blank=True)


class InterestSummarySerializer(serializers.Serializer):
    interest = serializers.CharField()
    pages = serializers.IntegerField()
    labelled_pages = serializers.IntegerField()
    sites = serializers.IntegerField()


class OneInterestSerializer(serializers.Serializer):
    interest = serializers.CharField(max_length=200, default="", allow_blank=True)


class ProductTypeFilterSerializer(OneInterestSerializer):
    hidden = serializers.BooleanField(default=False, help_text="List the hidden and the rejected.")


class CatalogueExportSerializer(OneInterestSerializer):
    format = serializers.ChoiceField(["csv", "xlsx", "jsonl"], default="csv")


class ProposalSerializer(OneInterestSerializer):
    limit = serializers.IntegerField(min_value=1, max_value=2000, default=200)


class ProductTypeKeySerializer(OneInterestSerializer):
    key = serializers.CharField(max_length=1000)


class ProductTypeChangeSerializer(ProductTypeKeySerializer):
    name = serializers.CharField(max_length=MAX_TERM_LENGTH, required=False)
    hidden = serializers.BooleanField(required=False)
    merge_into = serializers.CharField(max_length=1000, required=False, help_text="Another's key.")


class OfferSerializer(serializers.Serializer):
    title = serializers.CharField()
    url = serializers.CharField()
    brand = serializers.CharField()


class ListingSerializer(serializers.Serializer):
    item_id = serializers.IntegerField()
    url = serializers.CharField()
    text = serializers.CharField()
    confidence = serializers.FloatField()
    by_person = serializers.BooleanField()


class ProductTypeSerializer(serializers.Serializer):
    interest = serializers.CharField()
    key = serializers.CharField()
    name = serializers.CharField()
    sites = serializers.IntegerField()
    pages = serializers.IntegerField()
    labelled_pages = serializers.IntegerField(help_text="The other pages are suggestions.")
    hidden = serializers.BooleanField()
    state = serializers.CharField(help_text="Its term's state, once it has been proposed.")
    merged = serializers.DictField(child=serializers.CharField())
    evidence = ListingSerializer(many=True)
    products = OfferSerializer(many=True)


class InterestList(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        parameters=[InterestSearchSerializer], responses=InterestSummarySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """The interests that have pages."""
        search = validated(InterestSearchSerializer, request.query_params)["q"]
        pages.catch_up(self.project)
        return self.page_of(entries.interests(self.project, search), InterestSummarySerializer)


class ProductTypes(ProjectAPI):
    role, read_role = Role.REVIEWER, Role.ANNOTATOR

    @extend_schema(
        parameters=[ProductTypeFilterSerializer], responses=ProductTypeSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """An interest's product types by rank, each with its evidence and matching products."""
        asked = validated(ProductTypeFilterSerializer, request.query_params.dict())
        pages.catch_up(self.project)
        every = entries.entries(self.project, asked["interest"])
        page = self.paginate_queryset([e for e in every if e.shown != asked["hidden"]])
        shelves.stock(page or [], shelves.shops_of(self.user))
        return self.get_paginated_response(ProductTypeSerializer(page, many=True).data)

    @extend_schema(request=ProductTypeChangeSerializer, responses=ProductTypeSerializer)
    def post(self, request: Request) -> Response:
        """Rename, hide or merge a product type. The change outlives retraining."""
        data = validated(ProductTypeChangeSerializer, request.data)
        return Response(ProductTypeSerializer(entries.change(self.project, self.user, **data)).data)


class ProductTypeSeparate(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(request=ProductTypeKeySerializer, responses=ProductTypeSerializer)
    def post(self, request: Request) -> Response:
        """Undo a merge."""
        data = validated(ProductTypeKeySerializer, request.data)
        return Response(ProductTypeSerializer(entries.separate(self.project, **data)).data)


class ProductTypeAccept(ProjectAPI):
    @extend_schema(request=ProductTypeKeySerializer, responses=ProductTypeSerializer)
    def post(self, request: Request) -> Response:
        """Put a product type in the dictionary as a product category."""
        data = validated(ProductTypeKeySerializer, request.data)
        return Response(ProductTypeSerializer(propose.accept(self.project, self.user, **data)).data)


class Proposals(ProjectAPI):
    @extend_schema(request=ProposalSerializer, responses=ChangedCountSerializer)
    def post(self, request: Request) -> Response:
        """Make the most widely listed product types candidates for the next crowd batch."""
        data = validated(ProposalSerializer, request.data)
        return Response({"changed": propose.propose(self.project, **data)})


class CatalogueExport(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        parameters=[CatalogueExportSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """Download the product types of one interest, or of all."""
        asked = validated(CatalogueExportSerializer, request.query_params)
        pages.refresh(self.project)
        rows, name = shelves.rows(self.project, asked["interest"]), f"catalogue.{asked['format']}"
        if asked["format"] == "jsonl":
            records = (dict(zip(shelves.HEADER, row, strict=True)) for row in rows)
            return download(jsonl_chunks(records), name)
        return table_download(shelves.HEADER, rows, name)
