"""Batches, their questions, and who answered what."""

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Project
from crowd.models.options import Currency, Options, Platform, new_reference
from termbase.models import Term


class Batch(Options):
    class State(models.TextChoices):
        DRAFT = "draft", "Awaiting confirmation"
        OPEN = "open", "Open"
        CLOSING = "closing", "Closing"
        FINISHED = "finished", "Finished"

    class Ending(models.TextChoices):
        ANSWERED = "answered", "Every question was answered"
        CANCELLED = "cancelled", "An admin cancelled it"
        EXPIRED = "expired", "Its time ran out"
        SPENT = "spent", "Its budget ran out"

    ACTIVE = (State.OPEN, State.CLOSING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="crowd_batches")
    number = models.PositiveIntegerField()
    reference = models.CharField(max_length=16, default=new_reference, unique=True)
    key = models.CharField(max_length=80, blank=True, help_text="Of the cycle that asked for it.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT, db_index=True)
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    problem = models.TextField(blank=True, help_text="Why the last step failed.")
    simulated = models.BooleanField(default=False)

    size = models.PositiveIntegerField(help_text="How many terms it asks about.")
    unloaded = models.PositiveIntegerField(default=0, help_text="Terms that have no question yet.")
    budget_cents = models.PositiveIntegerField()
    currency = models.CharField(max_length=3, choices=Currency)
    return_limit = models.PositiveIntegerField(default=100, help_text="Items for the annotators.")
    returned = models.PositiveIntegerField(default=0)

    # The verdicts are up to date when these are equal.
    changes = models.PositiveIntegerField(default=0)
    settled = models.PositiveIntegerField(default=0)

    created = models.DateTimeField(default=timezone.now)
    confirmed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    confirmed_at = models.DateTimeField(null=True)
    closes_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_batch_a_number"),
            models.UniqueConstraint(
                fields=["project", "key"], condition=~Q(key=""), name="one_batch_a_key"
            ),
        ]

    @property
    def name(self) -> str:
        return f"Batch {self.number}"

    @property
    def stale(self) -> bool:
        return self.changes != self.settled


class Question(models.Model):
    """It keeps its wording as asked, whatever later happens to its term."""

    class Kind(models.TextChoices):
        TERM = "term"
        GOLD = "gold"  # its answer is known, and it is mixed in unmarked
        PRACTICE = "practice"

    class State(models.TextChoices):
        OPEN = "open", "Open"
        ACCEPTED = "accepted", "Crowd said yes"
        REJECTED = "rejected", "Crowd said no"
        UNSURE = "unsure", "Crowd unsure"
        WITHDRAWN = "withdrawn", "Withdrawn"  # a later batch takes it over, with its answers

    DECIDED = (State.ACCEPTED, State.REJECTED, State.UNSURE)

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="questions")
    term = models.ForeignKey(Term, models.SET_NULL, null=True, related_name="crowd_questions")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.TERM)
    truth = models.BooleanField(null=True)

    text = models.CharField(max_length=200)
    type = models.CharField(max_length=12)
    claim = models.TextField(help_text="What follows the term in the question.")
    hint = models.TextField(blank=True)
    title_before = models.TextField(blank=True)
    title_term = models.TextField(blank=True)
    title_after = models.TextField(blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    wanted = models.PositiveSmallIntegerField(default=0, help_text="Answers that count.")
    yes_chance = models.FloatField(null=True)
    decided_on = models.PositiveSmallIntegerField(default=0, help_text="Answers that counted.")

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "state"], name="questions_by_kind")]


class Worker(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="crowd_workers")
    platform = models.CharField(max_length=10, choices=Platform, default=Platform.HOSTED)
    name = models.CharField(max_length=100, help_text="On an outside platform, the worker's id.")
    link = models.CharField(max_length=64, blank=True, db_index=True, help_text="A hash.")
    verified = models.BooleanField(default=True, help_text="False if they came by a shared link.")
    simulated = models.BooleanField(default=False)
    qualified = models.BooleanField(default=False)
    quality = models.FloatField(null=True)
    created = models.DateTimeField(default=timezone.now)

    blocked_at = models.DateTimeField(null=True)
    evidence = models.TextField(blank=True)
    hard_block = models.BooleanField(default=False, help_text="MTurk tells the worker of it.")
    pardoned = models.BooleanField(default=False, help_text="Only an admin blocks them again.")
    revision = models.PositiveIntegerField(default=0, help_text="Grows with each change of block.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "platform", "name"], name="one_worker_a_name"
            )
        ]


class Trace(models.Model):
    """A browser or a network that a worker has used on the hosted pages."""

    class Kind(models.TextChoices):
        BROWSER = "browser"
        NETWORK = "network"

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="traces")
    kind = models.CharField(max_length=10, choices=Kind)
    digest = models.CharField(max_length=64, help_text="A keyed hash.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["digest", "worker"], name="one_trace_a_worker")
        ]


class Answer(models.Model):
    """Until it has a level, it only reserves its question for the worker for a while."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="answers", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="answers", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="answers")
    level = models.PositiveSmallIntegerField(null=True)
    asked_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "worker"], name="one_answer_a_worker")
        ]
        indexes = [models.Index(fields=["batch", "level"], name="answers_by_batch")]
