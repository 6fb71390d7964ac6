"""What this app's endpoints share."""

from typing import Any

from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from idcurate.core import jobs
from idcurate.core.errors import BadFileError
from idcurate.core.inputs import MAX_FILE_BYTES, TOO_LARGE
from idcurate.core.models import Role
from idcurate.core.web import user_of
from labeler.access import Seat, seat_in


class PictureSerializer(serializers.Serializer[None]):
    file = serializers.FileField(allow_empty_file=True)
    page = serializers.IntegerField(default=1, min_value=1)


def bytes_of(upload: Any) -> bytes:
    if upload.size > MAX_FILE_BYTES:
        raise BadFileError(TOO_LARGE)
    return bytes(upload.read())


def seat_for(request: Request, name: str, role: Role = Role.REVIEWER) -> Seat:
    """An archived dataset can only be read."""
    seat = seat_in(user_of(request), name, role)
    if request.method not in SAFE_METHODS:
        seat.require_unarchived()
    return seat


def job_under_way(seat: Seat, *kinds: str) -> int | None:
    own = jobs.visible_to(seat.user).filter(kind__in=kinds, state__in=jobs.UNFINISHED)
    return own.filter(arguments__dataset_id=seat.dataset.pk).values_list("pk", flat=True).first()
