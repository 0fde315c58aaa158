"""Endpoints for the block list and for sharing."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ProjectAPI
from foundation.api import IdField, validated
from termbase import blocking, sharing
from termbase.api.common import ChangedCountSerializer
from termbase.dictionaries import dictionary_of
from termbase.models import BlockedWord


class BlockedWordSerializer(serializers.ModelSerializer):
    class Meta:
        model = BlockedWord
        fields = ["id", "text"]


class WordsToBlockSerializer(serializers.Serializer):
    words = serializers.CharField(max_length=200_000, help_text="One on each line.")


class SharingSerializer(serializers.Serializer):
    owner = IdField(allow_null=True, help_text="The project whose dictionary this one uses.")
    borrowers = serializers.ListField(child=IdField(), read_only=True)


class BlockList(ProjectAPI):
    @extend_schema(operation_id="blocked_words_list", responses=BlockedWordSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The texts that are kept out of candidates, pre-labels and links."""
        words = dictionary_of(self.project).blocked.order_by("key")
        return self.page_of(words, BlockedWordSerializer)

    @extend_schema(request=WordsToBlockSerializer, responses=ChangedCountSerializer)
    def post(self, request: Request) -> Response:
        """Add to the block list."""
        lines = validated(WordsToBlockSerializer, request.data)["words"].splitlines()
        return Response({"changed": blocking.block(self.project, filter(str.strip, lines))})


class BlockedWordDetail(ProjectAPI):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Take a text off the block list."""
        blocking.unblock(get_object_or_404(dictionary_of(self.project).blocked, pk=pk))
        return Response(status=204)


class SharingDetail(ProjectAPI):
    serializer_class = SharingSerializer

    def get(self, request: Request) -> Response:
        """Whose dictionary the project uses, and which other projects use its own."""
        borrowers = [project.pk for project in sharing.borrowers(self.project)]
        return Response({"owner": dictionary_of(self.project).owner_id, "borrowers": borrowers})

    def put(self, request: Request) -> Response:
        """Use the dictionary of another project of which you are an admin. Null ends that."""
        owner = validated(SharingSerializer, request.data)["owner"]
        if owner in (None, self.project.pk):
            sharing.end(self.project, self.project.pk)
        else:
            sharing.share(self.project, owner, self.user)
        return self.get(request)


class Borrower(ProjectAPI):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Stop another project from using this project's dictionary."""
        sharing.end(self.project, get_object_or_404(sharing.borrowers(self.project), pk=pk).pk)
        return Response(status=204)
