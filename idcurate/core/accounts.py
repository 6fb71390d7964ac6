"""A user's own API tokens."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from knox.models import AuthToken
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView


class TokenSerializer(serializers.Serializer[None]):
    key = serializers.CharField(source="token_key", help_text="The token's first characters")
    created = serializers.DateTimeField()


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Only its hash is kept, so it is never shown again")


class Tokens(APIView):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        own = AuthToken.objects.filter(user=request.user).order_by("created")
        return Response(TokenSerializer(own, many=True).data)

    @extend_schema(request=None, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        row, token = AuthToken.objects.create(request.user)
        return Response({**TokenSerializer(row).data, "token": token}, 201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def revoke_token(request: Request, key: str) -> Response:
    get_object_or_404(AuthToken, user=request.user, token_key=key).delete()
    return Response(status=204)
