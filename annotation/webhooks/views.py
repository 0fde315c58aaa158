"""The page and the endpoints for a project's webhooks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import API, PAGE, ProjectAPI, project_page, show
from annotation.models import Project, Role, Webhook
from annotation.webhooks import events
from foundation.api import validated
from foundation.outbound import parse_url


class WebhookSerializer(serializers.ModelSerializer):
    events = serializers.ListField(
        child=serializers.ChoiceField(Webhook.Event.choices), min_length=1, max_length=10
    )

    class Meta:
        model = Webhook
        exclude = ["project"]
        read_only_fields = ["secret", "last_tried", "last_error", "created"]

    def validate_url(self, url: str) -> str:
        return str(parse_url(url))


@project_page(Role.ADMIN)
def webhooks(request: HttpRequest, project: Project) -> HttpResponse:
    rows = project.webhooks.order_by("pk")
    return show(request, project, "annotation/webhooks.html", rows=rows, events=list(Webhook.Event))


class Webhooks(ProjectAPI):
    @extend_schema(responses=WebhookSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's webhooks, with how each last answered."""
        return self.page_of(self.project.webhooks.order_by("pk"), WebhookSerializer)

    @extend_schema(request=WebhookSerializer, responses={201: WebhookSerializer})
    def post(self, request: Request) -> Response:
        """Add a webhook. Check its deliveries with the `secret` in the answer."""
        fields = validated(WebhookSerializer, request.data)
        webhook = self.project.webhooks.create(**fields, secret=events.new_secret())
        return Response(WebhookSerializer(webhook).data, 201)


class WebhookDetail(ProjectAPI):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Remove a webhook."""
        get_object_or_404(self.project.webhooks, pk=pk).delete()
        return Response(status=204)


class Ping(ProjectAPI):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Send the webhook a `ping` event."""
        events.post(get_object_or_404(self.project.webhooks, pk=pk), "ping", {})
        return Response(status=204)


urlpatterns = [
    path(PAGE + "webhooks/", webhooks, name="webhooks"),
    path(API + "webhooks/", Webhooks.as_view(), name="api-webhooks"),
    path(API + "webhooks/<int:pk>/", WebhookDetail.as_view(), name="api-webhook"),
    path(API + "webhooks/<int:pk>/ping/", Ping.as_view(), name="api-webhook-ping"),
]
