"""What the data browser keeps: deletions, for their undo, and the search index."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotation.models.items import Item
from annotation.models.projects import Project


class Deletion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="deletions")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    description = models.TextField(help_text="How the items were chosen.")
    count = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]


class DeletedItem(models.Model):
    """Where an item stood before it was deleted."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="deleted")
    deletion = models.ForeignKey(Deletion, models.CASCADE, related_name="items")
    state = models.CharField(max_length=10)
    slots = models.PositiveSmallIntegerField()


class SearchSlice(models.Model):
    """A bit for each item of a block of ids: whether its text has a trigram of this bucket."""

    bucket = models.PositiveSmallIntegerField()
    block = models.PositiveIntegerField()
    bits = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bucket", "block"], name="one_slice_each")]
