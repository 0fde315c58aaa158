"""Batches, questions, workers and money. Every amount is in whole cents."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone

from annotation.models import Project
from termbase.models import Term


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
    address = models.CharField(max_length=64, blank=True, help_text="A keyed hash, if unverified.")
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


class Hit(models.Model):
    """Questions bundled for MTurk. Its money is reserved before it is posted."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="hits")
    reference = models.CharField(max_length=16, default=new_reference)
    questions = models.ManyToManyField(Question, related_name="hits")
    barred = models.JSONField(default=list, help_text="Workers who have met one of its questions.")
    reward_cents = models.PositiveIntegerField()
    assignments = models.PositiveSmallIntegerField()
    posted = models.PositiveSmallIntegerField(default=0, help_text="Assignments that MTurk has.")
    outside_id = models.CharField(max_length=64, blank=True)
    done = models.BooleanField(default=False)


class Study(models.Model):
    """A batch's study on Prolific."""

    batch = models.OneToOneField(Batch, models.CASCADE, related_name="study")
    outside_id = models.CharField(max_length=64, blank=True)
    questions = models.PositiveSmallIntegerField(help_text="In one session.")
    reward_cents = models.PositiveIntegerField()
    place_cents = models.PositiveIntegerField(help_text="The reward with fee and tax.")
    places = models.PositiveIntegerField()
    posted = models.PositiveIntegerField(default=0, help_text="Places that Prolific has.")


class Visit(models.Model):
    """A participant's submission to a study."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="visits")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="visits")
    outside_id = models.CharField(max_length=64, unique=True)
    status = models.CharField(max_length=30, default="ACTIVE", help_text="Prolific's word.")
    finished = models.BooleanField(default=False, help_text="They were shown the way out.")
    seconds = models.FloatField(null=True)


class Payment(models.Model):
    class State(models.TextChoices):
        EARNED = "earned", "Earned"  # on the hosted pages, where the admin pays
        DUE = "due", "Due"
        HELD = "held", "Held for an admin"
        UNCERTAIN = "uncertain", "Outcome unknown"
        PAID = "paid", "Paid"
        REJECTING = "rejecting", "Being rejected"
        REJECTED = "rejected", "Rejected"

    UNSETTLED = (State.DUE, State.HELD, State.UNCERTAIN, State.REJECTING)

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="payments", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="payments")
    hit = models.ForeignKey(Hit, models.CASCADE, null=True, related_name="payments")
    work = models.CharField(max_length=80, help_text="The assignment or submission that it is for.")
    bonus = models.BooleanField(default=False)
    cents = models.PositiveIntegerField(default=0)
    fee_cents = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.DUE)
    note = models.TextField(blank=True, help_text="Why it is held, rejected or a bonus.")
    attempt = models.PositiveSmallIntegerField(default=0, help_text="Only an admin raises it.")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "work", "bonus"], name="one_payment_a_work")
        ]


class OutsideCall(models.Model):
    """A call that changes something on a platform, stored before it is made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=200)
    started = models.DateTimeField(default=timezone.now)
    result = models.TextField(blank=True, help_text="Empty while the outcome is unknown.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_call_a_key")]
