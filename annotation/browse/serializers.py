"""What the data browser's endpoints take and give."""

from typing import Any

from rest_framework import serializers

from annotation.browse.bulk import ACTIONS, AT_ONCE
from annotation.browse.filters import ItemFilterSerializer
from annotation.models import Deletion
from annotation.review.serializers import HistoryAnnotationSerializer, ItemCommentSerializer
from foundation.api import IdField, Pages


class ItemPagingSerializer(serializers.Serializer):
    after = serializers.CharField(max_length=60, default="", help_text="From `next`.")
    page_size = serializers.IntegerField(
        min_value=1, max_value=Pages.max_page_size, default=Pages.page_size
    )


class ItemRowSerializer(serializers.Serializer):
    """An item as lists show it."""

    id = serializers.IntegerField()
    text = serializers.CharField()
    state = serializers.CharField()
    industry = serializers.CharField()
    interest = serializers.CharField()
    quantity = serializers.IntegerField()
    source_id = serializers.CharField()
    gold = serializers.BooleanField()
    flagged = serializers.BooleanField()
    label = serializers.JSONField(allow_null=True)  # type: ignore[assignment]
    labelled_by = serializers.CharField(allow_null=True)
    suggestion = serializers.JSONField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    reason = serializers.CharField()


class ItemPageSerializer(serializers.Serializer):
    results = ItemRowSerializer(many=True)
    next = serializers.URLField(
        allow_null=True, help_text="Follow it until it is null. A page on the way may be empty."
    )


class ItemHistorySerializer(serializers.Serializer):
    annotations = HistoryAnnotationSerializer(many=True)
    comments = ItemCommentSerializer(many=True)
    skipped_by = serializers.ListField(child=serializers.CharField())


class ItemDetailSerializer(ItemRowSerializer, ItemHistorySerializer):
    nodes = serializers.JSONField(allow_null=True, help_text="A page's [id, parent, tag, text].")


class ItemCountSerializer(serializers.Serializer):
    count = serializers.IntegerField()


class ItemChoiceSerializer(serializers.Serializer):
    ids = serializers.ListField(child=IdField(), max_length=AT_ONCE, required=False)
    filter = ItemFilterSerializer(required=False, help_text="`{}` chooses every item.")

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if ("ids" in fields) == ("filter" in fields):
            raise serializers.ValidationError("Give either `ids` or `filter`.")
        # A misspelt filter would otherwise choose every item.
        known = ItemFilterSerializer._declared_fields
        if unknown := set(self.initial_data.get("filter", ())) - set(known):
            raise serializers.ValidationError(f"There is no filter “{min(unknown)}”.")
        return fields


class BulkOrderSerializer(ItemChoiceSerializer):
    action = serializers.ChoiceField(list(ACTIONS))
    industry = serializers.CharField(max_length=12, default="", help_text="For `set_industry`.")


class BulkOutcomeSerializer(serializers.Serializer):
    changed = serializers.IntegerField()
    message = serializers.CharField()
    deletion = serializers.IntegerField(allow_null=True, help_text="What to undo, after `delete`.")


class LossSerializer(serializers.Serializer):
    items = serializers.IntegerField()
    labelled = serializers.IntegerField()
    gold = serializers.IntegerField()
    annotations = serializers.IntegerField()
    comments = serializers.IntegerField()


class DeletionSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username")

    class Meta:
        model = Deletion
        fields = ["id", "author", "description", "count", "created"]
