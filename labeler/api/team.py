"""Endpoints for a dataset's members, invitations, tags and dashboard."""

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core.models import Role
from idcurate.core.web import user_of, validated
from labeler import dashboard, team
from labeler.access import dataset_for, seat_in
from labeler.models import Invitation, Membership, Tag


class MemberSerializer(serializers.ModelSerializer[Membership]):
    person = serializers.CharField(source="user.username", read_only=True)
    role = serializers.ChoiceField(Role.values)

    class Meta:
        model = Membership
        fields = ["person", "role"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    role = serializers.ChoiceField(Role.values, default=Role.ANNOTATOR)
    link = serializers.CharField(read_only=True, required=False, help_text="Only when just made")

    class Meta:
        model = Invitation
        fields = ["id", "role", "expires", "link"]
        read_only_fields = ["expires"]


class TagSerializer(serializers.ModelSerializer[Tag]):
    class Meta:
        model = Tag
        fields = ["id", "name", "keeps_out"]


@extend_schema(responses=MemberSerializer(many=True))
@api_view(["GET"])
def members(request: Request, name: str) -> Response:
    memberships = dataset_for(user_of(request), name, Role.ADMIN).memberships
    by_name = memberships.select_related("user").order_by("user__username")
    return Response(MemberSerializer(by_name, many=True).data)


@extend_schema(request=MemberSerializer, responses={204: None})
@api_view(["PUT", "DELETE"])
def member(request: Request, name: str, person: str) -> Response:
    seat = seat_in(user_of(request), name, Role.ADMIN)
    sent = validated(MemberSerializer, request.data, request) if request.method == "PUT" else {}
    team.set_role(seat, person, sent.get("role"))
    return Response(status=204)


class Invitations(APIView):
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        dataset = dataset_for(user_of(request), name, Role.ADMIN)
        found = team.open_invitations().filter(dataset=dataset)
        return Response(InvitationSerializer(found.order_by("pk"), many=True).data)

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request, name: str) -> Response:
        dataset = dataset_for(user_of(request), name, Role.ADMIN)
        role = validated(InvitationSerializer, request.data, request)["role"]
        invitation, secret = team.invite(dataset, role)
        link = request.build_absolute_uri(reverse("invitation", args=[secret]))
        return Response({**InvitationSerializer(invitation).data, "link": link}, 201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def revoke_invitation(request: Request, name: str, pk: int) -> Response:
    get_object_or_404(dataset_for(user_of(request), name, Role.ADMIN).invitations, pk=pk).delete()
    return Response(status=204)


class Tags(APIView):
    @extend_schema(responses=TagSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        return Response(TagSerializer(dataset_for(user_of(request), name).tags, many=True).data)

    @extend_schema(request=TagSerializer, responses=TagSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Add a tag, or change the one of that name."""
        dataset = dataset_for(user_of(request), name, Role.ADMIN)
        sent = validated(TagSerializer, request.data, request)
        tag, _ = dataset.tags.update_or_create(defaults=sent, name=sent["name"])
        return Response(TagSerializer(tag).data)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def delete_tag(request: Request, name: str, pk: int) -> Response:
    get_object_or_404(dataset_for(user_of(request), name, Role.ADMIN).tags, pk=pk).delete()
    return Response(status=204)


@extend_schema(responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def progress(request: Request, name: str) -> Response:
    """`labels_by_hour`, `labels_per_hour`, `classes` and `methods`."""
    return Response(dashboard.progress(dataset_for(user_of(request), name)))


@extend_schema(responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def people(request: Request, name: str) -> Response:
    """Each of the `people` with their labels and gold answers, and their `agreement`."""
    dataset = dataset_for(user_of(request), name, Role.REVIEWER)
    return Response(
        {"people": dashboard.people(dataset), "agreement": dashboard.agreement(dataset)}
    )
