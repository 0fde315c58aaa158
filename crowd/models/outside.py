"""What is posted on the platforms, and what is owed for it."""

from django.db import models
from django.utils import timezone

from annotation.models import Project
from crowd.models.batches import Batch, Question, Worker
from crowd.models.options import new_reference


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
