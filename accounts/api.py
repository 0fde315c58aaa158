"""Endpoints for one's own account, and for superusers to look after all accounts."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import links, people, signin, tokens
from accounts.models import ApiToken
from foundation.api import validated
from foundation.errors import Refused


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = tokens.TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From your account page."}


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "is_active", "is_superuser", "last_login"]
        read_only_fields = ["username", "last_login"]


class PasswordChangeSerializer(serializers.Serializer):
    current = serializers.CharField(
        max_length=people.PASSWORD_LENGTH, trim_whitespace=False, default="", allow_blank=True
    )
    password = serializers.CharField(max_length=people.PASSWORD_LENGTH, trim_whitespace=False)


class ApiTokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created", "last_used"]
        read_only_fields = ["created", "last_used"]


class NewApiTokenSerializer(ApiTokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown this once.")

    class Meta(ApiTokenSerializer.Meta):
        fields = [*ApiTokenSerializer.Meta.fields, "token"]


class ResetLinkSerializer(serializers.Serializer):
    url = serializers.URLField(help_text="Works once, for 24 hours.")


def refuse_tokens(request: Request) -> None:
    """A leaked token must not be able to leave itself another way in."""
    if request.auth:
        raise PermissionDenied("An API token cannot do this. Sign in with a browser.")


def reset_response(request: Request, user: User) -> Response:
    """Answer with a new reset link for `user`. The caller has checked who is asking."""
    refuse_tokens(request)
    actor = cast(User, request.user)
    if actor == user:
        raise Refused("Change your own password on your account page.")
    return Response({"url": settings.SITE_URL + links.reset_link(user, actor)}, 201)


class AccountAPI(GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)


class Account(AccountAPI):
    serializer_class = PersonSerializer

    def get(self, request: Request) -> Response:
        """Who is signed in."""
        return Response(PersonSerializer(self.user).data)


class Password(AccountAPI):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password, and sign out everywhere else. Needs a browser session."""
        refuse_tokens(request)
        fields = validated(PasswordChangeSerializer, request.data)
        if self.user.has_usable_password() and not signin.check_password(
            request, self.user.username, fields["current"]
        ):
            raise Refused("The current password is wrong.")
        people.set_password(self.user, fields["password"])
        update_session_auth_hash(request, self.user)
        return Response(status=204)


class Tokens(ListModelMixin, AccountAPI):
    serializer_class = ApiTokenSerializer
    queryset = ApiToken.objects.none()

    def get_queryset(self) -> Any:
        return self.user.api_tokens.all()

    @extend_schema(responses=ApiTokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your API tokens, without their secrets."""
        return self.list(request)

    @extend_schema(request=ApiTokenSerializer, responses={201: NewApiTokenSerializer})
    def post(self, request: Request) -> Response:
        """Create an API token with your rights. Needs a browser session."""
        refuse_tokens(request)
        name = validated(ApiTokenSerializer, request.data)["name"]
        token, secret = tokens.create(self.user, name)
        return Response({**ApiTokenSerializer(token).data, "token": secret}, 201)


class Token(AccountAPI):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke one of your API tokens."""
        get_object_or_404(ApiToken, pk=pk, user=self.user).delete()
        return Response(status=204)


class SuperuserAPI(AccountAPI):
    serializer_class = PersonSerializer
    queryset = User.objects.order_by("pk")

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.user.is_superuser:
            raise PermissionDenied("This needs a superuser.")


class People(ListModelMixin, SuperuserAPI):
    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List all accounts. For superusers."""
        return self.list(request)


class Person(SuperuserAPI):
    def patch(self, request: Request, pk: int) -> Response:
        """Deactivate or reactivate an account, or change whether it is a superuser."""
        user = self.get_object()
        changes = validated(PersonSerializer, request.data, partial=True)
        people.change_standing(self.user, user, **changes)
        return Response(PersonSerializer(user).data)


class PersonReset(SuperuserAPI):
    @extend_schema(request=None, responses={201: ResetLinkSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a link at which this person chooses a new password. For superusers, in a browser."""
        return reset_response(request, self.get_object())
