from rest_framework import serializers

from jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = [
            "id",
            "project_id",
            "name",
            "label",
            "state",
            "progress",
            "stage",
            "log",
            "result",
            "error",
            "cancel_requested",
            "created",
            "finished",
        ]
