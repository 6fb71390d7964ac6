"""Endpoints for machine-readable zones, fields and their texts."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.reading import ahead, fields, schemas
from classifier.vision import ocr
from classifier.web import PictureSerializer, bytes_of, seat_for
from idcurate.core import audit
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.errors import ConflictError
from idcurate.core.geometry import cut_out
from idcurate.core.models import Role
from idcurate.core.pictures import page_of
from idcurate.core.web import jpeg_response, returns_jpeg, user_of, validated
from labeler import access
from labeler.access import Seat
from labeler.api.representation import url
from labeler.dashboard import class_sizes
from labeler.models import Dataset, Field, Placement, Scan, State, Text, Zone
from prado.catalog import shown_references
from prado.models import Reference

MOST_DESIGNS = 300


@extend_schema(request=PictureSerializer, responses=schemas.ReadZoneSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def read_mrz(request: Request) -> Response:
    """It stores nothing."""
    from classifier.reading.zones import read_picture  # slow to import

    sent = validated(PictureSerializer, request.data, request)
    picture = page_of(bytes_of(sent["file"]), sent["page"])
    return Response(read_picture(sent["file"].name, picture))


class Reading(APIView):
    @extend_schema(responses=schemas.ReadingSerializer)
    def get(self, request: Request, name: str) -> Response:
        dataset = access.dataset_for(user_of(request), name, Role.ADMIN)
        zones = Zone.objects.filter(scan__dataset=dataset).aggregate(
            zones_read=Count("pk"), zones_valid=Count("pk", ~Q(category=""))
        )
        texts = Text.objects.filter(scan__dataset=dataset).aggregate(
            texts=Count("pk"), texts_checked=Count("pk", Q(checked=True))
        )
        return Response(
            {
                "scans": dataset.scans.count(),
                **zones,
                **texts,
                "unplaced": Placement.objects.filter(scan__dataset=dataset, reference=None).count(),
                "has_ocr": ocr.is_installed(),
                "references": _references_in_use(dataset),
            }
        )

    @extend_schema(request=schemas.NewReadingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        seat = seat_for(request, name, Role.ADMIN)
        what = validated(schemas.NewReadingSerializer, request.data, request)["what"]
        return accepted(ahead.start(f"read_{what}", seat.dataset, seat.user))


class Fields(APIView):
    """Those that the dataset has on one reference."""

    @extend_schema(responses=schemas.DrawnSerializer)
    def get(self, request: Request, name: str, pk: int) -> Response:
        seat, reference = self._found(name, pk)
        drawn = schemas.FieldSerializer(seat.dataset.fields.filter(reference=reference), many=True)
        return Response({"drawn": drawn.data, "personal": fields.personal_on(reference)})

    @extend_schema(request=schemas.DrawnSerializer, responses={202: JobSerializer})
    def put(self, request: Request, name: str, pk: int) -> Response:
        """Replace them all, and read them on the design's scans."""
        seat, reference = self._found(name, pk)
        sent = validated(schemas.DrawnSerializer, request.data, request)["drawn"]
        own = {"dataset": seat.dataset, "reference": reference}
        with transaction.atomic():
            Field.objects.filter(**own).delete()
            Field.objects.bulk_create(Field(**own, **each) for each in sent)
        return accepted(ahead.start("read_text", seat.dataset, seat.user))

    def _found(self, name: str, pk: int) -> tuple[Seat, Reference]:
        seat = seat_for(self.request, name, Role.ADMIN)
        return seat, get_object_or_404(shown_references(seat.dataset.pk), pk=pk)


class ScanText(APIView):
    @extend_schema(responses=schemas.ScanTextSerializer)
    def get(self, request: Request, pk: int) -> Response:
        seat, scan = access.scan_for(user_of(request), pk)
        audit.viewed(seat.user, scan.dataset_id, pk)
        return Response(_described(seat, scan))

    @extend_schema(request=schemas.CorrectionsSerializer, responses=schemas.ScanTextSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """These texts are checked from now on. Safe to repeat."""
        seat, scan = access.scan_for(user_of(request), pk)
        seat.require_unarchived()
        with transaction.atomic():
            for each in validated(schemas.CorrectionsSerializer, request.data, request)["texts"]:
                _correct(scan, **each)
        return Response(_described(seat, scan))


@returns_jpeg
@api_view(["GET"])
def crop(request: Request, pk: int, text: int) -> HttpResponse:
    seat, scan = access.scan_for(user_of(request), pk)
    audit.viewed(seat.user, scan.dataset_id, pk)
    return jpeg_response(
        cut_out(scan.stored.picture(), get_object_or_404(scan.texts, pk=text).quad)
    )


def _correct(scan: Scan, field: str, text: str, was: str | None) -> None:
    text, row = " ".join(text.split()), scan.texts.select_for_update().filter(field=field).first()
    if row is None:
        raise ConflictError(f"The scan has no field '{field}' now.")
    if row.checked and was is not None and row.text not in (was, text):
        raise ConflictError(f"Someone corrected '{field}' after you loaded it.")
    row.text, row.checked = text, True
    row.save()


def _described(seat: Seat, scan: Scan) -> dict[str, Any]:
    zone = Zone.objects.filter(scan=scan).exclude(category="").first()
    return {
        "zone": zone
        and {
            "issuer": zone.issuer,
            "category": zone.category,
            "text": zone.text if seat.is_reviewer else None,
        },
        "texts": [
            {
                **{
                    name: getattr(each, name) for name in ("field", "text", "confidence", "checked")
                },
                "image": reverse("api:text-crop", args=[scan.pk, each.pk]),
            }
            for each in scan.texts.all()
        ],
    }


def _references_in_use(dataset: Dataset) -> list[dict[str, Any]]:
    """Those of the commonest designs first."""
    labelled = class_sizes(dataset, State.LABELLED) + class_sizes(dataset, State.AUTOMATIC)
    sizes = dict(labelled.most_common(MOST_DESIGNS))
    drawn = Field.objects.filter(dataset=dataset)
    counts = dict(drawn.values_list("reference").annotate(Count("pk")).order_by())
    designs = {*sizes, *drawn.values_list("reference__design", flat=True)}
    references = shown_references(dataset.pk).filter(design__in=designs).select_related("design")
    return [
        {
            "id": each.pk,
            "label": each.design.code,
            "side": each.side,
            "image": url(each.image_route, each.pk),
            "scans": sizes.get(each.design_id, 0),
            "drawn": counts.get(each.pk, 0),
        }
        for each in sorted(references, key=lambda each: (-sizes.get(each.design_id, 0), each.pk))
    ]
