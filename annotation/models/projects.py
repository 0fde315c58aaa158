"""Projects, their members and their vocabulary."""

from django.contrib.auth.models import User
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


class Project(models.Model):
    class Kind(models.TextChoices):
        TITLES = "titles"
        PAGES = "pages"

    name = models.CharField(max_length=120)
    kind = models.CharField(max_length=10, choices=Kind)
    guidelines = models.TextField(blank=True)
    # This share of the items goes to `overlap` people, the rest to one.
    overlap = models.PositiveSmallIntegerField(default=2)
    overlap_share = models.FloatField(default=0)
    # This share of what an annotator is served is hidden gold items, while there are any.
    gold_share = models.FloatField(default=0.05)
    # Grows when an item enters the queue or moves up in it, which voids annotators' cursors.
    queue_epoch = models.PositiveBigIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="one_project_per_name")]

    @property
    def has_titles(self) -> bool:
        return self.kind == self.Kind.TITLES


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]


class TermType(models.Model):
    """Spans hold the code, which never changes, so a type can be renamed without touching them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="term_types")
    code = models.CharField(max_length=12)
    name = models.CharField(max_length=60)
    color = models.CharField(max_length=7)
    definition = models.TextField(blank=True)
    examples = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_type_a_code")]


class Industry(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="industries")
    code = models.CharField(max_length=12)
    name = models.CharField(max_length=60)
    color = models.CharField(max_length=7, default="#D0D5DD")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "code"], name="one_industry_a_code")
        ]
