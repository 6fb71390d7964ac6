"""Which scans have yet to be measured, or searched for. The database works that out alone."""

from itertools import chain

from django.db.models import BigIntegerField, Q, TextField, Value
from django.db.models.functions import Cast, Coalesce, Concat

VERSION = "1"
# All that a scan's profile depends on.
BASIS = Concat(
    Value(VERSION),
    *chain.from_iterable(
        (Value(" "), Cast(column, TextField()))
        for column in ("dataset", "width", "height", "marked_unframed", "corners", "found_quad")
    ),
    output_field=TextField(),
)
LIKELIEST_DESIGN = Coalesce("design", "suggested", 0, output_field=BigIntegerField())

UNMEASURED = Q(profile=None) | ~Q(profile__basis=BASIS)
READABLE = Q(profile__length__isnull=False)
UNSEARCHED = READABLE & (Q(profile__searched_in=None) | ~Q(profile__searched_in=LIKELIEST_DESIGN))
