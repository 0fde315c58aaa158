"""Items, and the work that people do on them.

A label is `{"spans": [{"start", "end", "label"}]}` for a title and
`{"nodes": [id], "off_topic": bool}` for a page. A suggestion has the same shape, with a
`confidence` and `votes` in each span, or with `scores` by node id.
"""

import zlib
from hashlib import blake2b

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.codes import NO_INDUSTRY
from annotation.models.projects import Project
from annotation.trees import Node


class Reason(models.TextChoices):
    """Why an item stands where it does in the queue. Annotators read the label."""

    NEW = "new", "Not labelled yet"
    RANDOM = "random", "Picked at random, to measure quality"
    UNCERTAIN = "uncertain", "The model is unsure"
    MODELS_DISAGREE = "models_disagree", "The model is torn between readings"
    RULES_DISAGREE = "rules_disagree", "The model and the rules disagree"
    SECOND_LOOK = "second_look", "The stored label may be wrong"
    CROWD_REJECTED = "crowd_rejected", "The crowd rejected one of its terms"
    PUT_FIRST = "put_first", "A reviewer asked for it"
    SENT_BACK = "sent_back", "A reviewer sent it back"


# The items that more than one person may have answered.
SHARED = Q(wanted__gt=1) | Q(round__gt=0)


class ItemQuerySet(models.QuerySet["Item"]):
    def labelled(self) -> "ItemQuerySet":
        """The items that may be trained on: they have an agreed label, and no dispute."""
        return self.filter(label__isnull=False).exclude(state=Item.State.DISPUTED)


class VisibleItems(models.Manager["Item"]):
    def get_queryset(self) -> ItemQuerySet:
        return ItemQuerySet(self.model, using=self._db).filter(state__in=Item.VISIBLE)

    def labelled(self) -> ItemQuerySet:
        return self.get_queryset().labelled()


class Item(models.Model):
    class State(models.TextChoices):
        OPEN = "open", "To label"
        DISPUTED = "disputed", "Disputed"
        DONE = "done", "Labelled"
        DELETED = "deleted", "Deleted"

    VISIBLE = (State.OPEN, State.DISPUTED, State.DONE)

    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    text = models.TextField(help_text="The title exactly as imported, or a page's name.")
    industry = models.CharField(max_length=12, default=NO_INDUSTRY)
    interest = models.CharField(max_length=200, blank=True)
    quantity = models.PositiveBigIntegerField(default=1)
    source_id = models.TextField(blank=True)
    digest = models.CharField(max_length=32)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    label = models.ForeignKey(
        "Annotation", models.DO_NOTHING, null=True, related_name="+", db_index=False
    )
    gold = models.BooleanField(default=False)
    # Spans that a person accepted through "apply to all". They are part of each later pre-label.
    settled = models.JSONField(null=True)

    suggestion = models.JSONField(null=True)
    suggested_by = models.CharField(max_length=80, blank=True)
    confidence = models.FloatField(null=True)

    priority = models.FloatField(default=0)
    reason = models.CharField(max_length=20, choices=Reason, default=Reason.NEW)
    reason_detail = models.TextField(blank=True)
    # An item that returns to the queue starts a new round, and only that round's answers count.
    round = models.PositiveIntegerField(default=0)
    # How many answers the round needs; 0 until the first claim decides it.
    wanted = models.PositiveSmallIntegerField(default=0)
    # How many more people may claim it.
    slots = models.PositiveSmallIntegerField(default=1)

    objects = VisibleItems()
    everything = models.Manager["Item"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "digest", "industry", "interest"], name="one_item_per_content"
            )
        ]
        indexes = [
            models.Index(fields=["project", "-priority"], condition=Q(slots__gt=0), name="queue"),
            models.Index(fields=["project", "state"], name="items_by_state"),
            models.Index(fields=["project"], condition=Q(gold=True), name="gold_items"),
            models.Index(fields=["label"], condition=Q(label__isnull=False), name="item_labels"),
            models.Index(
                fields=["project", "label", "state"],
                condition=Q(label__isnull=False),
                name="items_by_label",
            ),
            models.Index(fields=["project", "quantity", "id"], name="items_by_clicks"),
            models.Index(
                fields=["project", "confidence", "id"],
                condition=Q(confidence__isnull=False),
                name="items_by_confidence",
            ),
            models.Index(fields=["project", "id"], condition=SHARED, name="shared_items"),
        ]

    @staticmethod
    def digest_of(content: bytes) -> str:
        """Equal content with the same industry and interest is one item."""
        return blake2b(content, digest_size=16).hexdigest()


class PageBody(models.Model):
    """A page's bulk, kept apart so that lists never load it."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="body")
    url = models.TextField(blank=True)
    nodes = models.JSONField(help_text="Rows of [id, parent, tag, text], in document order.")
    locators = models.JSONField(default=dict, help_text="Where each node is in the HTML, by id.")
    packed_html = models.BinaryField(default=b"")

    @property
    def tree(self) -> list[Node]:
        return [Node(*row) for row in self.nodes]

    @property
    def html(self) -> bytes:
        """The original bytes. Empty for a page that was imported as a tree."""
        return zlib.decompress(self.packed_html) if self.packed_html else b""


class Annotation(models.Model):
    """One person's or one file's word on an item. Rows are added, never changed."""

    class Kind(models.TextChoices):
        ANSWER = "answer", "Answer"
        IMPORTED = "imported", "Imported"
        REVIEW = "review", "Reviewer's decision"
        CHECK = "check", "Answer to a gold item"
        PARTIAL = "partial", "Applied to all"
        LATE = "late", "Answer that came after the item had moved on"

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotations", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="annotations")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="annotations")
    kind = models.CharField(max_length=10, choices=Kind)
    round = models.PositiveIntegerField(default=0)
    value = models.JSONField()
    covers = models.JSONField(null=True, help_text="The types that were looked for; null is all.")
    began_from = models.JSONField(null=True, help_text="The pre-label that the author was shown.")
    seconds = models.FloatField(null=True)
    key = models.UUIDField(null=True, help_text="Made by the client, so that a retry adds nothing.")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=Q(key__isnull=False), name="one_annotation_per_key"
            )
        ]
        indexes = [models.Index(fields=["project", "kind", "author"], name="annotations_by_kind")]


class Assignment(models.Model):
    """An annotator's lease on an item."""

    class State(models.TextChoices):
        LEASED = "leased"
        DONE = "done"
        SKIPPED = "skipped"
        RELEASED = "released"  # it expired, was requeued, or belongs to an earlier round

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    annotator = models.ForeignKey(User, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    round = models.PositiveIntegerField()
    is_check = models.BooleanField(default=False, help_text="A hidden gold item; it takes no slot.")
    prelabel = models.JSONField(null=True)
    expires = models.DateTimeField()
    # The annotator's cursor: while the project's epoch is this one, all that is above this
    # priority is taken or already theirs.
    epoch = models.PositiveBigIntegerField(null=True)
    cursor = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "annotator"],
                condition=~Q(state="released"),
                name="one_assignment_each",
            )
        ]
        indexes = [
            models.Index(fields=["annotator", "project", "state", "id"], name="own_assignments"),
            models.Index(fields=["expires"], condition=Q(state="leased"), name="live_leases"),
        ]


class Comment(models.Model):
    """A remark on an item. A flag asks for a reviewer, and stays up until one resolves it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    item = models.ForeignKey(Item, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(blank=True)
    # The annotator to whom a reviewer sent the item back with this comment.
    sent_to = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    is_flag = models.BooleanField(default=False)
    resolved = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
