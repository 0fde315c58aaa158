"""The weekly cycle's settings and its turns."""

import calendar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Project
from crowd.models import Batch
from jobs.models import Job


def _number(default: int, least: int, most: int) -> "models.PositiveIntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveIntegerField(default=default, validators=limits)


class CyclePlan(models.Model):
    """The defaults are those of Melli (2014), section 4."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    scheduled = models.BooleanField(default=False)
    weekday = models.PositiveSmallIntegerField(
        default=0, choices=list(enumerate(calendar.day_name))
    )
    hour = _number(6, 0, 23)
    titles = _number(10_000, 1, 1_000_000)
    questions = _number(2_000, 1, 10_000)
    returned = _number(100, 0, 10_000)
    patience_days = _number(3, 0, 60)
    next_start = models.DateTimeField(null=True)


class Cycle(models.Model):
    """One turn. `step` is stored as it goes, so a turn resumes where a crash left it."""

    class Step(models.TextChoices):
        CANDIDATES = "candidates", "Finding candidate terms"
        CROWD = "crowd", "Asking the crowd"
        ANNOTATORS = "annotators", "With the annotators"
        RETRAIN = "retrain", "Retraining"
        DONE = "done", "Done"
        STOPPED = "stopped", "Stopped"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    step = models.CharField(max_length=12, choices=Step, default=Step.CANDIDATES)
    step_began = models.DateTimeField(default=timezone.now)
    note = models.TextField(blank=True, help_text="What it waits for, or how it ended.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+")

    items = models.PositiveIntegerField(null=True)
    candidates = models.PositiveIntegerField(null=True)
    returned = models.PositiveIntegerField(null=True)
    f1 = models.FloatField(null=True)
    sample_size = models.PositiveIntegerField(null=True)
    started = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_cycle_per_number"),
            models.UniqueConstraint(
                fields=["project"], condition=Q(finished=None), name="one_cycle_at_a_time"
            ),
        ]
