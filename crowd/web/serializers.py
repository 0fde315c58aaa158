"""What the crowd's endpoints take and give."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crowd import batches, reports
from crowd.models import OPTIONS, Batch, CrowdSettings, Payment, Worker

_OPTION_LIMITS = {
    "pay_cents": {"min_value": 0, "max_value": 500},
    "most_answers": {"min_value": 3, "max_value": 9},
    "days": {"min_value": 1, "max_value": 60},
}


def _cents(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=batches.MOST_CENTS, **options)


class CrowdSettingsSerializer(serializers.ModelSerializer):
    budget_cents = _cents(required=False)
    weekly_cents = _cents(required=False)

    class Meta:
        model = CrowdSettings
        fields = [*OPTIONS, "currency", "budget_cents", "weekly_cents"]
        extra_kwargs = _OPTION_LIMITS


class BatchDraftSerializer(serializers.ModelSerializer):
    size = serializers.IntegerField(min_value=1, max_value=batches.LARGEST, required=False)
    budget_cents = _cents(required=False, allow_null=True)

    class Meta:
        model = Batch
        fields = [*OPTIONS, "size", "budget_cents"]
        extra_kwargs = _OPTION_LIMITS


class BatchTallySerializer(serializers.Serializer):
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()
    unsure = serializers.IntegerField()
    added = serializers.IntegerField()
    spent_cents = serializers.IntegerField()
    cents_per_accepted = serializers.FloatField(allow_null=True)


class BatchSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Batch.State.values)}.")
    ending = serializers.CharField(help_text=f"Empty, or one of {', '.join(Batch.Ending.values)}.")
    tally = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = [
            *("id", "number", "state", "ending", "problem", "simulated", "size"),
            *OPTIONS,
            *("budget_cents", "currency", "tally", "confirmed_at", "closes_at", "finished_at"),
        ]

    @extend_schema_field(BatchTallySerializer)
    def get_tally(self, batch: Batch) -> object:
        return BatchTallySerializer(reports.tally(batch)).data


class BatchBudgetSerializer(serializers.Serializer):
    budget_cents = _cents()


class CrowdWorkerSerializer(serializers.ModelSerializer):
    answers = serializers.IntegerField(source="answer_count", allow_null=True)
    seconds = serializers.FloatField(allow_null=True, help_text="For an answer, on average.")
    earned_cents = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Worker
        fields = [
            *("id", "name", "platform", "verified", "simulated", "quality", "answers", "seconds"),
            *("earned_cents", "blocked_at", "hard_block", "evidence"),
        ]


class CrowdInvitationSerializer(serializers.Serializer):
    names = serializers.ListField(
        child=serializers.CharField(max_length=100), min_length=1, max_length=200
    )


class CrowdLinkSerializer(serializers.Serializer):
    name = serializers.CharField()
    url = serializers.CharField(help_text="Shown only now.")


class CrowdLinksSerializer(serializers.Serializer):
    links = CrowdLinkSerializer(many=True)


class CrowdBlockSerializer(serializers.Serializer):
    hard = serializers.BooleanField(default=False, help_text="On MTurk, tell the worker of it.")


class CrowdPaymentSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Payment.State.values)}.")

    class Meta:
        model = Payment
        fields = ["id", "worker", "work", "bonus", "cents", "fee_cents", "state", "note"]


class CrowdPaymentDecisionSerializer(serializers.Serializer):
    payment_decision = serializers.ChoiceField(["pay", "reject", "was_paid"])
    reason = serializers.CharField(max_length=1000, allow_blank=True, default="")
