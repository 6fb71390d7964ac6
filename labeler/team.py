"""Members, and invitations by link."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from idcurate.core.errors import UsageError
from idcurate.core.models import Role, User
from labeler.access import Seat
from labeler.models import Dataset, Invitation

VALID_FOR = timedelta(days=7)


def invite(dataset: Dataset, role: str) -> tuple[Invitation, str]:
    """With the secret for its link, which cannot be had again."""
    secret, expires = secrets.token_urlsafe(32), timezone.now() + VALID_FOR
    return dataset.invitations.create(role=role, digest=_digest(secret), expires=expires), secret


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=_digest(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """It is used up, and never lowers a member's role."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Http404
    member = invitation.dataset.memberships.get_or_create(user=user)[0]
    member.role = max(member.role, invitation.role, key=Role.values.index)
    member.save()


def set_role(seat: Seat, username: str, role: str | None) -> None:
    """None removes the member, whose labels stay."""
    member = get_object_or_404(seat.dataset.memberships, user__username=username)
    if member.user == seat.user and not seat.user.is_superuser and role != Role.ADMIN:
        raise UsageError("Ask another admin to change your role, so that one always remains.")
    if role:
        member.role = role
        member.save()
    else:
        member.delete()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
