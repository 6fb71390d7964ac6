"""Sign in through an OpenID Connect provider, which knows a person by issuer and subject alone."""

import logging
import re
from collections.abc import Mapping
from itertools import count
from typing import Any

import requests
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from idcurate.core.errors import UsageError
from idcurate.core.models import User
from labeler import team

# The id of the invitation whose link a visitor has opened, in their session.
INVITED = "invited"
FAILED = "Signing in through the provider failed. Try again, or ask an admin to read the log."


@login_not_required
def begin(request: HttpRequest) -> HttpResponse:
    onward = request.GET.get("next", "")
    request.session["onward"] = onward if url_has_allowed_host_and_scheme(onward, None) else "/"
    back = request.build_absolute_uri(reverse("oidc-callback"))
    try:
        response: HttpResponse = _provider().authorize_redirect(request, back)
    except requests.RequestException as error:
        return _failure(request, error)
    return response


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        user = _user_for(request, _provider().authorize_access_token(request)["userinfo"])
    except UsageError as error:
        return render(request, "refused.html", {"reason": error}, status=403)
    except (AuthlibBaseError, JoseError, KeyError, requests.RequestException) as error:
        return _failure(request, error)
    onward = request.session.pop("onward", "/")
    log_in(request, user)
    return redirect(onward if onward.startswith("/") else "/")


def log_in(request: HttpRequest, user: User) -> None:
    """Someone who has proved who they are without a password."""
    login(request, user, "django.contrib.auth.backends.ModelBackend")


def _provider() -> Any:
    if not settings.OIDC_ISSUER:
        raise Http404
    from authlib.integrations.django_client import OAuth  # slow to import, and seldom set up

    return OAuth().register(
        "oidc",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{settings.OIDC_ISSUER}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile",
            "code_challenge_method": "S256",
            "default_timeout": 15,
        },
    )


@transaction.atomic
def _user_for(request: HttpRequest, claims: Mapping[str, Any]) -> User:
    """A name or an address at the provider can be chosen, so it never leads to an account here."""
    identity = f"{claims['iss']} {claims['sub']}"
    if user := User.objects.filter(identity=identity).first():
        if not user.is_active:
            raise UsageError("This account is switched off.")
        return user
    if isinstance(request.user, User):
        request.user.identity = identity
        request.user.save(update_fields=["identity"])
        return request.user
    invitation = team.open_invitations().filter(pk=request.session.pop(INVITED, 0)).first()
    if not (invitation or settings.OIDC_ADMITS_ALL):
        raise UsageError(
            "You have no account here. Open an invitation's link first, or log in with your "
            "password and connect the provider on your account's page."
        )
    wanted = re.sub(r"[^\w.@+-]", "", str(claims.get("preferred_username", "")))[:100] or "user"
    names = (f"{wanted}{number or ''}" for number in count())
    free = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
    user = User.objects.create_user(free, identity=identity)
    if invitation:
        team.accept(invitation, user)
        request.session["onward"] = invitation.dataset.get_absolute_url()
    return user


def _failure(request: HttpRequest, error: Exception) -> HttpResponse:
    logging.getLogger(__name__).warning("Signing in through the provider failed: %r", error)
    return render(request, "refused.html", {"reason": FAILED}, status=400)
