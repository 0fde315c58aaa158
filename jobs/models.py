"""The job table is the source of truth for background work; the broker only wakes workers."""

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running", "Running"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    # Jobs on the other queues are routine: a prediction, or a look at a crowd batch.
    NOTABLE_QUEUES = ("default", "training")

    name = models.CharField(max_length=80)
    label = models.CharField(max_length=200)
    project_id = models.BigIntegerField(null=True, db_index=True)
    args = models.JSONField(default=dict)
    queue = models.CharField(max_length=20)
    # Jobs with one key never run together, and only one of them waits.
    key = models.CharField(max_length=200, blank=True)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    stage = models.TextField(blank=True)
    log = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)

    attempts = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    run_after = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue", "run_after"])]
        constraints = [
            models.UniqueConstraint(
                fields=["key", "state"],
                condition=Q(state__in=["queued", "running"]) & ~Q(key=""),
                name="one_job_per_key_and_state",
            )
        ]

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
