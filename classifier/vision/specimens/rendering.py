"""A design's side, filled in for one holder."""

import cv2
import numpy as np

from classifier.vision.specimens.chance import stream
from classifier.vision.specimens.designs import SpecimenDesign
from classifier.vision.specimens.drawing import (
    INK,
    Rect,
    blend,
    colourless,
    fill,
    lettering,
    paint,
    resized,
    rounded,
    scaled,
    typewrite,
    write,
)
from classifier.vision.specimens.holders import Holder, make_holder, zone
from classifier.vision.specimens.layouts import Layout, make_layout
from classifier.vision.specimens.portraits import portrait, sign
from idcurate.core.geometry import Pixels

REFERENCE_SIDE = 600
STAMP_RED = (196, 36, 44)


def holder_of(design: SpecimenDesign, holder: int) -> Holder:
    return make_holder(stream("holder", design.seed, design.version, holder), design.first_issued)


def render(design: SpecimenDesign, side: str, holder: int) -> Pixels:
    """Flat RGB. Both sides of one holder agree, and holder 0 is on the reference picture."""
    layout, person = make_layout(design, side), holder_of(design, holder)
    canvas = layout.blank.copy()
    _stamp(canvas, design, side)
    values = _values(person, design.issuer, layout.date_format)
    for name, (left, top, room, _) in layout.fields.items():
        size, weight = layout.value_size, layout.value_weight
        write(canvas, values[name], (left, top), size, INK, weight=weight, room=room)
    _portraits(canvas, layout, person)
    if layout.signature:
        sign(canvas, person, layout.signature)
    if layout.zone:
        left, top, width, height = layout.zone
        lines = zone(person, design.issuer, passport=design.is_passport)
        for row, line in enumerate(lines):
            at = (left, top + row * height / len(lines))
            typewrite(canvas, line, at, width, 30 if design.is_passport else 39)
    return canvas


def reference_picture(design: SpecimenDesign, side: str) -> Pixels:
    return scaled(render(design, side, 0), REFERENCE_SIDE)


def _values(holder: Holder, issuer: str, date_format: str) -> dict[str, str]:
    return {
        "Surname": holder.surname,
        "Given names": holder.given_names,
        "Sex": holder.sex,
        "Nationality": issuer,
        "Date of birth": holder.born.strftime(date_format),
        "Place of birth": holder.birthplace,
        "Document no.": holder.number,
        "Date of issue": holder.issued.strftime(date_format),
        "Date of expiry": holder.expires.strftime(date_format),
        "Address": holder.address,
    }


def _portraits(canvas: Pixels, layout: Layout, holder: Holder) -> None:
    if not layout.portrait:
        return
    face = portrait(holder)
    grey = colourless(face)
    _inset(canvas, grey if layout.grey_portrait else face, layout.portrait, 1)
    if layout.ghost:
        _inset(canvas, grey, layout.ghost, 0.45)


def _inset(canvas: Pixels, picture: Pixels, rect: Rect, opacity: float) -> None:
    left, top, width, height = rect
    mask = np.zeros((height, width), np.uint8)
    fill(mask, rounded((1, 1, width - 3, height - 3), 8), (round(255 * opacity),))
    blend(canvas, resized(picture, (width, height)), mask, (left, top))


def _stamp(canvas: Pixels, design: SpecimenDesign, side: str) -> None:
    rng = stream("stamp", design.seed, side)
    mask = np.pad(lettering("SPECIMEN", rng.randint(76, 100), 1.5), ((70, 70), (10, 10)))
    height, width = mask.shape
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(6, 18), 1)
    at = (rng.uniform(500, 560) - width / 2, rng.uniform(250, 340) - height / 2)
    paint(canvas, np.asarray(cv2.warpAffine(mask, tilt, (width, height))), STAMP_RED, at, 0.26)
