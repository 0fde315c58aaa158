"""Addresses outside tagshelf: pages to fetch, and webhooks to call."""

from django.db import models
from django.utils import timezone

from annotation.models.projects import Project


class HubURL(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", "Waiting"
        ADDED = "added", "Added"
        DUPLICATE = "duplicate", "Already there"
        FAILED = "failed", "Failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="hub_urls")
    interest = models.CharField(max_length=200)
    url = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "interest", "url"], name="one_fetch_per_url")
        ]


class Webhook(models.Model):
    class Event(models.TextChoices):
        JOB_FINISHED = "job.finished", "A job has ended"
        MODEL_PROMOTED = "model.promoted", "A model has gone live"
        TERMS_ACCEPTED = "terms.accepted", "Terms have entered the dictionary"

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.TextField()
    events = models.JSONField()
    secret = models.CharField(max_length=80)
    last_tried = models.DateTimeField(null=True)
    last_error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
