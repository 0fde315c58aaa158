"""The dictionary: terms, the evidence for them, and what was decided."""

from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.codes import NO_INDUSTRY
from annotation.models import Item, Project
from termbase.matcher import MAX_TERM_LENGTH
from termbase.models.links import BatchCost

TERMS_AT_ONCE = 500


def delete_unless_shared(collector: Any, field: Any, dictionaries: Any, using: str) -> None:
    """A small dictionary goes with its project, unless it is shared. `purging` takes the others."""
    for dictionary in dictionaries:
        stays = dictionary.sharings.exists() or dictionary.terms.all()[TERMS_AT_ONCE:].exists()
        action = models.SET_NULL if stays else models.CASCADE
        action(collector, field, dictionaries.filter(pk=dictionary.pk), using)


class Dictionary(models.Model):
    owner = models.OneToOneField(Project, delete_unless_shared, null=True, related_name="+")
    # Replaced whenever what the dictionary matches changes, which voids cached matchers.
    revision = models.UUIDField(default=uuid4)


class Sharing(models.Model):
    """A project that uses another project's dictionary in place of its own."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    dictionary = models.ForeignKey(Dictionary, models.CASCADE, related_name="sharings")


class Term(models.Model):
    class State(models.TextChoices):
        CANDIDATE = "candidate", "Candidate"
        ASKED = "asked", "With the crowd"
        REVIEW = "review", "In final review"
        ACCEPTED = "accepted", "In the dictionary"
        REJECTED = "rejected", "Rejected"
        RETIRED = "retired", "Retired"
        MERGED = "merged", "Merged"

    class Source(models.TextChoices):
        MODEL = "model", "Found by the model"
        PRODUCTS = "products", "Taken from imported products"
        CATALOGUE = "catalogue", "Taken from the catalogue"
        PERSON = "person", "Added"
        FILE = "file", "Imported from a file"

    WAITING = (State.CANDIDATE, State.ASKED, State.REVIEW)

    dictionary = models.ForeignKey(Dictionary, models.CASCADE, related_name="terms", db_index=False)
    text = models.CharField(max_length=MAX_TERM_LENGTH)
    type = models.CharField(max_length=12)
    industry = models.CharField(max_length=12, default=NO_INDUSTRY)
    # With an interest, the row is the claim that a product type is something to buy for it.
    # Accepting that claim adds a plain term, to which `merged_into` then points.
    interest = models.CharField(max_length=200, blank=True)
    url = models.TextField(blank=True)

    key = models.TextField(help_text="The folded text.")
    head = models.TextField(
        help_text="The key's first two tokens, to find terms by a text's words."
    )
    variant = models.TextField(help_text="Equal for spellings that could be merged.")

    state = models.CharField(max_length=10, choices=State, default=State.CANDIDATE)
    earlier_state = models.CharField(max_length=10, blank=True, help_text="For undo.")
    merged_into = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="variants", db_index=False
    )
    source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    confidence = models.FloatField(null=True)
    quantity = models.PositiveBigIntegerField(default=0)

    crowd_confidence = models.FloatField(null=True)
    crowd_answers = models.JSONField(null=True, help_text="Rows of [worker, answer].")
    cost = models.ForeignKey(
        BatchCost, models.SET_NULL, null=True, related_name="terms", db_index=False
    )

    # Only a person's decision sets these two, never the crowd's verdict.
    decided_by = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    decided_at = models.DateTimeField(null=True)
    accepted_at = models.DateTimeField(null=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dictionary", "key", "type", "industry", "interest"], name="one_term_a_key"
            )
        ]
        indexes = [
            models.Index(fields=["dictionary", "state", "-quantity", "id"], name="terms_by_rank"),
            # Searching and counting read this index alone.
            models.Index(
                fields=["dictionary", "state", "interest", "key", "type", "industry"],
                name="terms_by_key",
            ),
            models.Index(
                fields=["dictionary", "state", "interest", "variant", "type", "industry"],
                name="terms_by_variant",
            ),
            models.Index(fields=["dictionary", "head"], name="terms_by_head"),
            models.Index(
                fields=["merged_into"], condition=Q(merged_into__isnull=False), name="term_variants"
            ),
            models.Index(fields=["cost"], condition=Q(cost__isnull=False), name="terms_by_batch"),
        ]


class Evidence(models.Model):
    """A title or a page in which a term was found."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="evidence", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    confidence = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "item"], name="one_sighting_each")]


class TermEvent(models.Model):
    """A line of a term's history."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="events")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    text = models.TextField()
    created = models.DateTimeField(default=timezone.now)


class BlockedWord(models.Model):
    """A text that is no term, whatever its type or industry."""

    dictionary = models.ForeignKey(
        Dictionary, models.CASCADE, related_name="blocked", db_index=False
    )
    text = models.CharField(max_length=MAX_TERM_LENGTH)
    key = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dictionary", "key"], name="one_block_a_key")
        ]
