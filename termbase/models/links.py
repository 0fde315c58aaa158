"""Link rules, offers, clicks and costs."""

from decimal import Decimal

from django.db import models
from django.utils import timezone

from annotation.codes import NO_INDUSTRY
from annotation.models import Project
from termbase.linker.insertion import DEFAULT_TYPES


def default_types() -> list[str]:
    return list(DEFAULT_TYPES)


class LinkSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    types = models.JSONField(default=default_types)
    industry = models.CharField(max_length=12, default=NO_INDUSTRY)
    max_links = models.PositiveSmallIntegerField(default=25)
    first_only = models.BooleanField(default=True)
    blocked = models.TextField(blank=True, help_text="Terms that get no link, one on each line.")
    url_template = models.TextField(blank=True, help_text="{query} stands for the mention.")
    shop_url = models.TextField(blank=True, help_text="Completes product URLs that start with /.")
    count_clicks = models.BooleanField(default=False)


class OfferWord(models.Model):
    """A word, and the products that hold it. A million titles are too many to scan."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    word = models.CharField(max_length=40)
    products = models.BinaryField(help_text="Ids as 64-bit integers, the most clicked first.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "word"], name="one_list_a_word")]


class LinkTarget(models.Model):
    """A place to which the click counter may redirect."""

    token = models.CharField(max_length=24, primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    key = models.TextField(help_text="The term that the clicks count for.")
    url = models.TextField()


class TermClicks(models.Model):
    """A week's clicks on a text, which need not be in the dictionary yet."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    week = models.DateField(help_text="Its Monday.")
    # Both measure the same clicks, so they are never added up. An imported figure wins.
    imported = models.PositiveBigIntegerField(null=True)
    imported_parts = models.JSONField(default=dict, help_text="By weekday, or for the whole week.")
    counted = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "week"], name="one_count_a_week")
        ]


class BatchCost(models.Model):
    """What a crowd batch has cost so far."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    reference = models.CharField(max_length=80)
    name = models.CharField(max_length=200)
    cents = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "reference"], name="one_cost_a_batch")
        ]


class PaybackSettings(models.Model):
    """Prices, in whole units of the currency, and the clicks that terms were last found to add."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    currency = models.CharField(max_length=3, default="USD")
    click_value = models.DecimalField(max_digits=10, decimal_places=4, null=True)
    hourly_cost = models.DecimalField(max_digits=10, decimal_places=2, default=Decimal(0))
    measured = models.JSONField(null=True)
    measured_at = models.DateTimeField(null=True)
