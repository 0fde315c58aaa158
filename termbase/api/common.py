"""Shapes that several endpoints share."""

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers
from rest_framework.response import Response

from annotation.access import ProjectAPI
from annotation.imports import uploads
from foundation.api import validated
from jobs.queueing import enqueue
from jobs.serializers import JobSerializer


class ChangedCountSerializer(serializers.Serializer):
    changed = serializers.IntegerField()


class TableUploadSerializer(serializers.Serializer):
    file = serializers.FileField()


def start_import(view: ProjectAPI, job_name: str) -> Response:
    """Store the uploaded file, and answer with the job that will read it."""
    file: UploadedFile = validated(TableUploadSerializer, view.request.data)["file"]
    job = enqueue(job_name, view.project.pk, {"file": uploads.store(file), "user": view.user.pk})
    return Response(JobSerializer(job).data, status=202)
