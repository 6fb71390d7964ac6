"""Write a file again without some of its pages, or parts of them. The other pages keep their place.

Only pages are carried over: metadata, bookmarks and previews may tell of what was removed.
"""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import pikepdf
from PIL import Image, TiffImagePlugin

from idcurate.core.geometry import Quad
from idcurate.core.pictures import Picture

PAGE_KEYS = {
    *("/Type", "/Contents", "/Resources", "/Annots", "/Group", "/Parent"),
    *("/MediaBox", "/CropBox", "/Rotate", "/UserUnit"),
}
ANNOTATION_KEYS = {"/Type", "/Subtype", "/Rect", "/F", "/AP", "/AS"}


class Cut(NamedTuple):
    """The boxes turn white, but for the documents that are `spared`."""

    boxes: Sequence[Sequence[int]]
    spared: Sequence[Quad]


def without(data: bytes, cuts: Mapping[int, Cut | None]) -> bytes:
    """By page; None stands for all of it. A PDF stays one, and any other file becomes a TIFF."""
    return (_pdf_without if Picture(data).format == "PDF" else _tiff_without)(data, cuts)


def _tiff_without(data: bytes, cuts: Mapping[int, Cut | None]) -> bytes:
    buffer, nothing = io.BytesIO(), Cut([], [])
    with TiffImagePlugin.AppendingTiffWriter(buffer) as writer:
        for page in range(Picture(data).pages):
            picture, cut = Picture(data, page), cuts.get(page, nothing)
            is_kept = cut is not None and not picture.is_preview
            image = _whitened(picture, cut or nothing) if is_kept else Image.new("L", (1, 1), 255)
            image.save(writer, "TIFF", compression="tiff_adobe_deflate")
            writer.newFrame()
    return buffer.getvalue()


def _pdf_without(data: bytes, cuts: Mapping[int, Cut | None]) -> bytes:
    old, new, sources = pikepdf.open(io.BytesIO(data)), pikepdf.new(), []
    for number, page in enumerate(old.pages):
        if number not in cuts:
            new.pages.append(_bare(page))
        elif cut := cuts[number]:
            sources.append(_as_pdf(Picture(data, number), cut))  # read only when `new` is saved
            new.pages.append(sources[-1].pages[0])
        else:
            new.add_blank_page()
    buffer = io.BytesIO()
    new.save(buffer, deterministic_id=True)
    return buffer.getvalue()


def _bare(page: pikepdf.Page) -> pikepdf.Page:
    # Many writers list all pages' pictures in one dictionary that the pages share.
    page.remove_unreferenced_resources()
    annotations = [(each, ANNOTATION_KEYS) for each in page.obj.get("/Annots", [])]
    for entries, kept in [(page.obj, PAGE_KEYS), *annotations]:
        for key in entries.keys() - kept if isinstance(entries, pikepdf.Dictionary) else ():
            del entries[key]
    return page


def _as_pdf(picture: Picture, cut: Cut) -> pikepdf.Pdf:
    buffer = io.BytesIO()
    _whitened(picture, cut).save(buffer, "PDF", resolution=picture.dpi, quality=95)
    return pikepdf.open(buffer)


def _whitened(picture: Picture, cut: Cut) -> Image.Image:
    pixels = picture.rgb(max(picture.size)).copy()
    gone = np.zeros(pixels.shape[:2], np.uint8)
    for left, top, right, bottom in cut.boxes:
        gone[top:bottom, left:right] = 1
    for quad in cut.spared:
        cv2.fillConvexPoly(gone, np.round(quad).astype(np.int32), (0,))
    pixels[gone > 0] = 255
    return Image.fromarray(pixels)
