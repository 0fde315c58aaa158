"""Endpoints for members and invitations."""

from typing import cast

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import links, people
from accounts.api import ResetLinkSerializer, refuse_tokens, reset_response
from annotation.access import ProjectAPI, projects_of
from annotation.models import Invitation, Membership, Role
from annotation.team import invitations, members
from annotation.team.project_api import ProjectSerializer
from foundation.api import validated
from foundation.errors import Refused


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user_id", read_only=True, help_text="The user's id.")
    username = serializers.CharField(source="user.username", max_length=150)
    role = serializers.ChoiceField(Role.choices)
    is_active = serializers.BooleanField(source="user.is_active", read_only=True)


class MemberChangeSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, required=False)
    is_active = serializers.BooleanField(required=False)


class InvitationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Invitation
        fields = ["id", "role", "note", "expires"]
        read_only_fields = ["expires"]


class NewInvitationSerializer(InvitationSerializer):
    url = serializers.URLField(read_only=True, help_text="Shown this once.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "url"]


class InvitationSecretSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=100, help_text="The last part of the link.")


class MemberList(ProjectAPI):
    read_role = Role.REVIEWER

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the project's members."""
        return self.page_of(members.members_of(self.project), MemberSerializer)

    @extend_schema(request=MemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request) -> Response:
        """Add someone from another project that you run. Invite anyone else."""
        fields = validated(MemberSerializer, request.data)
        user = people.find(fields["user"]["username"])
        if user is None or not members.known_to(self.user).contains(user):
            raise Refused("Nobody of that name is in a project of yours. Send them an invitation.")
        return Response(
            MemberSerializer(members.add(self.project, user, Role(fields["role"]))).data, 201
        )


class MemberAPI(ProjectAPI):
    def membership(self, user_id: int) -> Membership:
        user = User.objects.filter(pk=user_id)
        return get_object_or_404(self.project.memberships, user__in=user)


class MemberDetail(MemberAPI):
    @extend_schema(request=MemberChangeSerializer, responses=MemberSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        """Change a member's role, or deactivate an account that is in your projects only."""
        membership = self.membership(user_id)
        changes = validated(MemberChangeSerializer, request.data, partial=True)
        with transaction.atomic():
            if "role" in changes:
                members.set_role(self.user, membership, Role(changes["role"]))
            if "is_active" in changes:
                members.set_active(self.user, membership, changes["is_active"])
        return Response(MemberSerializer(membership).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, user_id: int) -> Response:
        """Take a member off the project. Their work stays."""
        members.remove(self.user, self.membership(user_id))
        return Response(status=204)


class MemberReset(MemberAPI):
    @extend_schema(request=None, responses={201: ResetLinkSerializer})
    def post(self, request: Request, user_id: int) -> Response:
        """Make a reset link for a member who is in your projects only. Needs a browser session."""
        user = self.membership(user_id).user
        members.check_care(self.user, user)
        return reset_response(request, user)


class InvitationList(ProjectAPI):
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the invitations that nobody has taken up yet."""
        return self.page_of(invitations.valid().filter(project=self.project), InvitationSerializer)

    @extend_schema(request=InvitationSerializer, responses={201: NewInvitationSerializer})
    def post(self, request: Request) -> Response:
        """Make a link with which one person joins, within seven days. Needs a browser session."""
        refuse_tokens(request)
        fields = validated(InvitationSerializer, request.data)
        invitation, url = invitations.invite(self.project, self.user, **fields)
        return Response({**InvitationSerializer(invitation).data, "url": url}, 201)


class InvitationDetail(ProjectAPI):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Withdraw an invitation."""
        get_object_or_404(self.project.invitations, pk=pk).delete()
        return Response(status=204)


class Join(GenericAPIView):
    @extend_schema(request=InvitationSecretSerializer, responses=ProjectSerializer)
    def post(self, request: Request) -> Response:
        """Take up an invitation with the account that you have."""
        user = cast(User, request.user)
        invitation = invitations.find(validated(InvitationSecretSerializer, request.data)["secret"])
        if invitation is None:
            raise Http404(links.SPENT)
        invitations.accept(invitation, user)
        return Response(ProjectSerializer(projects_of(user).get(pk=invitation.project_id)).data)
