"""A project's crowd settings, and its lock. Every amount is in whole cents."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import models, transaction

from annotation.models import Project


def new_reference() -> str:
    """A name for something at an outside platform that no other installation will use."""
    return secrets.token_hex(8)


class Platform(models.TextChoices):
    HOSTED = "hosted", "Hosted pages"
    MTURK = "mturk", "MTurk"
    PROLIFIC = "prolific", "Prolific"


class Rule(models.TextChoices):
    MODEL = "model", "Weigh workers by reliability"
    PAPER = "paper", "Two of three workers"


class Currency(models.TextChoices):
    USD = "USD", "US dollars"
    GBP = "GBP", "Pounds"
    EUR = "EUR", "Euros"


class Options(models.Model):
    """How a batch is run. A project holds the defaults."""

    platform = models.CharField(max_length=10, choices=Platform, default=Platform.HOSTED)
    rule = models.CharField(max_length=10, choices=Rule, default=Rule.MODEL)
    pay_cents = models.PositiveIntegerField(default=1, help_text="For one answer.")
    most_answers = models.PositiveSmallIntegerField(default=3, help_text="For one question.")
    days = models.PositiveSmallIntegerField(default=7, help_text="Until the batch closes.")
    qualifying = models.BooleanField(default=True, help_text="New workers take a short test.")
    sandbox = models.BooleanField(default=False, help_text="Use MTurk's sandbox.")
    hold_blocked = models.BooleanField(
        default=False, help_text="Blocked workers' pay waits three days for an admin's decision."
    )

    class Meta:
        abstract = True

    def options(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in OPTIONS}


OPTIONS = [field.name for field in Options._meta.fields]


class CrowdSettings(Options):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    reference = models.CharField(max_length=16, default=new_reference)
    currency = models.CharField(max_length=3, choices=Currency, default=Currency.USD)
    budget_cents = models.PositiveIntegerField(default=100_00, help_text="For all batches.")
    weekly_cents = models.PositiveIntegerField(
        default=0, help_text="What the weekly cycle may spend unasked in a calendar week."
    )
    shared_link = models.CharField(max_length=64, blank=True, db_index=True, help_text="A hash.")
    simulation_allowed = models.BooleanField(default=False)


def settings_of(project_id: int) -> CrowdSettings:
    return CrowdSettings.objects.get_or_create(project_id=project_id)[0]


@contextmanager
def locked(project_id: int) -> Iterator[CrowdSettings]:
    """A transaction in which nobody else hands out this project's questions or money."""
    with transaction.atomic():
        yield CrowdSettings.objects.select_for_update().get_or_create(project_id=project_id)[0]
