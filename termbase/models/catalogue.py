"""What each page lists, and what reviewers have changed. The catalogue is worked out from both."""

from django.contrib.auth.models import User
from django.db import models

from annotation.models import Item, Project


class CataloguePage(models.Model):
    """A page's cleaned product types, from its label or else from the model's suggestion."""

    item = models.OneToOneField(
        Item, models.CASCADE, primary_key=True, related_name="catalogue_page"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    interest = models.CharField(max_length=200)
    url = models.TextField(blank=True)
    site = models.TextField()
    label = models.BigIntegerField(default=0, help_text="The label that was read; 0 for none.")
    digest = models.CharField(max_length=32, help_text="Of the label or suggestion that was read.")
    listings = models.JSONField(help_text="Rows of [key, name, text, confidence, doubted].")

    class Meta:
        indexes = [models.Index(fields=["project", "interest"], name="catalogue_pages")]


class CatalogueEdit(models.Model):
    """It names its product type by key and not by page, and so outlives retraining."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    interest = models.CharField(max_length=200)
    key = models.TextField()
    name = models.CharField(max_length=200, blank=True)
    hidden = models.BooleanField(default=False)
    merged_into = models.TextField(blank=True, help_text="Another product type's key.")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "interest", "key"], name="one_edit_a_type")
        ]
