"""Model versions, their files, and what training has found out about a project's labels."""

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Annotation, Item, Project


class StoredFolder(models.Model):
    """Files in the shared storage. The row comes first, so that no kill leaves files unlisted."""

    name = models.CharField(max_length=32, unique=True)
    checksums = models.JSONField(help_text="SHA-256, by file name.")
    size = models.PositiveBigIntegerField()
    created = models.DateTimeField(default=timezone.now)


class Slot(models.TextChoices):
    """A project has at most one live version in each slot. Pages use `best` alone."""

    BEST = "best"
    FAST = "fast"


class ModelVersion(models.Model):
    class State(models.TextChoices):
        LIVE = "live", "Live"
        HELD = "held", "Held back"
        REPLACED = "replaced", "Replaced"
        ROLLED_BACK = "rolled_back", "Rolled back"
        DAMAGED = "damaged", "Damaged"

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    slot = models.CharField(max_length=4, choices=Slot)
    state = models.CharField(max_length=12, choices=State, default=State.HELD)
    note = models.TextField(blank=True, help_text="Why it is in this state.")
    folder = models.OneToOneField(StoredFolder, models.SET_NULL, null=True, related_name="version")

    labels = models.PositiveIntegerField(help_text="How many labelled items it trained on.")
    last_annotation = models.PositiveBigIntegerField(help_text="Labels after this one are new.")
    data_digest = models.CharField(max_length=32)
    scores = models.JSONField(null=True, help_text="From 0 to 100; null with too little data.")
    cross_validated = models.BooleanField(
        default=False, help_text="The evaluation set was small, so left-out folds were scored too."
    )

    created = models.DateTimeField(default=timezone.now)
    promoted = models.DateTimeField(null=True)
    promoted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number"),
            models.UniqueConstraint(
                fields=["project", "slot"], condition=Q(state="live"), name="one_live_version"
            ),
        ]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def f1(self) -> float | None:
        return self.scores["f1"] if self.scores else None

    @property
    def has_files(self) -> bool:
        return self.folder_id is not None


class VersionDetail(models.Model):
    """A version's bulk, kept apart so that lists never load it. It is pruned with the files."""

    version = models.OneToOneField(
        ModelVersion, models.CASCADE, primary_key=True, related_name="detail"
    )
    annotations = models.JSONField(help_text="The ids of the annotations that it trained on.")
    predictions = models.JSONField(help_text="Its labels for items that it never saw, by item id.")


class Side(models.Model):
    """Whether a title and its copies, or an interest, is kept for evaluation. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32)
    held_out = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_side_a_key")]


class PrelabelPass(models.Model):
    """The latest pass over a project's open titles, whether or not it came to its end."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    revision = models.UUIDField(help_text="The dictionary's, when the pass began.")
    began = models.DateTimeField()


class SuspectLabel(models.Model):
    """A stored label that a model which never saw it contradicts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    annotation = models.OneToOneField(Annotation, models.CASCADE, related_name="+")
    doubt = models.FloatField()
    proposal = models.JSONField(help_text="The model's label for the whole title.")
    explanation = models.TextField()


class Analysis(models.Model):
    """The learning curve and the industry matrix. They describe the labels, not a version."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    labels = models.PositiveIntegerField()
    curve = models.JSONField(help_text="Pairs of the number of labels and F1.")
    matrix = models.JSONField(help_text="F1 by industry trained on, then by industry tested on.")
    sizes = models.JSONField(help_text="The number of titles, by industry.")
    data_digest = models.CharField(max_length=32)
    created = models.DateTimeField(default=timezone.now)
