"""Invitations to a project."""

from django.contrib.auth.models import User
from django.db import models

from annotation.models.projects import Project, Role


class Invitation(models.Model):
    """A link that makes one person a member. Using or withdrawing it deletes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=120, blank=True, help_text="Whom it is for.")
    digest = models.CharField(max_length=64, unique=True)
    inviter = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]
