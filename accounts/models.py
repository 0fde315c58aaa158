"""The ways into an account besides its password."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class Link(models.Model):
    """A one-time link. Using it deletes it."""

    class Purpose(models.TextChoices):
        SETUP = "setup"
        SIGNIN = "signin"
        RESET = "reset"

    purpose = models.CharField(max_length=10, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    maker = models.ForeignKey(User, models.CASCADE, null=True, related_name="links_made")
    expires = models.DateTimeField()


class ApiToken(models.Model):
    """Lets a program act as its user. Revoking it deletes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]


class Identity(models.Model):
    """Who a user is to an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=300)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_identity")
        ]
