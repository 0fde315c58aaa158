"""Imports, the products that they bring, and the table from shop categories to industries."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotation.models.items import Item
from annotation.models.projects import Project
from jobs.models import Job


class ImportRun(models.Model):
    """One import: its files, its report and, through its batches, how to take it back."""

    class State(models.TextChoices):
        DRAFT = "draft", "Not started"
        WAITING = "waiting", "Waiting"
        READING = "reading", "Reading"
        ADDING = "adding", "Adding"
        DONE = "done", "Imported"
        UNDOING = "undoing", "Undoing"
        UNDONE = "undone", "Undone"
        FAILED = "failed", "Not imported"

    ACTIVE = (State.WAITING, State.READING, State.ADDING, State.UNDOING)
    # In these states the project holds only a part of the import.
    HALF_WAY = (State.ADDING, State.UNDOING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()
    uploads = models.JSONField(default=list, help_text="Pairs of file name and place in storage.")
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    sources = models.JSONField(default=list, help_text="What was learnt of each file of titles.")
    counts = models.JSONField(default=dict)
    notes = models.JSONField(default=dict, help_text="How many rows each remark applies to.")
    unknown_labels = models.JSONField(default=list)
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE


class ImportBatch(models.Model):
    """Checked rows that wait to be added and, once they are, the record of what that changed."""

    run = models.ForeignKey(ImportRun, models.CASCADE, related_name="batches")
    source = models.PositiveIntegerField(default=0, help_text="A position in the run's sources.")
    applied = models.BooleanField(default=False)
    content = models.BinaryField()


class ImportProblem(models.Model):
    """A row that was refused, or whose label was not used."""

    run = models.ForeignKey(ImportRun, models.CASCADE, related_name="problems")
    file = models.TextField()
    place = models.CharField(max_length=30, blank=True, help_text="Such as “line 12”.")
    reason = models.TextField()


class Product(models.Model):
    """A shop's row. Several can share a title, and so an item."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="products", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="products")
    source_id = models.TextField(blank=True)
    # Id 44 of one feed is not id 44 of another. Without an id, a digest of the row stands here.
    id_kind = models.CharField(max_length=40, blank=True)
    url = models.TextField(blank=True)
    brand = models.TextField(blank=True)
    category = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "source_id", "id_kind"], name="one_product_per_id"
            )
        ]


class Category(models.Model):
    """The industry that titles of a shop's category get, unless their file names one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="categories", db_index=False)
    name = models.TextField()
    industry = models.CharField(max_length=12)
    is_guess = models.BooleanField(default=True, help_text="No admin has set the industry.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_category_each")
        ]
