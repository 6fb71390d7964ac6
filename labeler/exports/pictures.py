"""A scan's picture as it is exported."""

import hashlib
import io
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import ZipFile

import numpy as np
from PIL import Image

from idcurate.core import files, hazards
from idcurate.core.errors import BadFileError, StoppedError
from idcurate.core.geometry import Pixels, cut_out, whole
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg
from labeler.exports.contents import Row
from labeler.exports.options import ENCODINGS, Options

LARGEST_JPEG_SIDE = 65_500
# Around each redacted box, as a share of the document's length: print shifts, and pages bend.
MARGIN = 0.012


def rendered(options: Options, rows: Iterable[Row]) -> Iterator[tuple[Row, bytes]]:
    """Each row now describes the new picture; its `file` is still without a folder."""
    return parallel_map(lambda row: _described(options, row, _encoded(options, row)), rows)


def reused(
    earlier: ZipFile, stale: Container[int], options: Options, rows: Iterable[Row]
) -> Iterator[tuple[Row, bytes]]:
    """As `rendered`, from an export of the same snapshot."""
    members = {PurePosixPath(name).name: name for name in earlier.namelist()}
    for row in rows:
        member = None if row.scan in stale else members.get(_name(options, row))
        yield _described(options, row, earlier.read(member) if member else _encoded(options, row))


def _encoded(options: Options, row: Row) -> bytes:
    """Anew, because loaders ignore EXIF orientation and EXIF may say where it was taken."""
    try:
        hazards.approach(row.scan)
        picture = Picture(files.read(row.stored), row.page - 1, row.box)
        if options.cuts_out and row.quad:
            pixels = _blacked_out(cut_out(picture, row.quad), row.hidden)
        else:
            pixels = picture.rgb(LARGEST_JPEG_SIDE)
    except (BadFileError, FileNotFoundError) as error:
        cause = "Its stored file is missing." if isinstance(error, OSError) else error
        raise StoppedError(
            f"Scan {row.scan} cannot be read. {cause} Nothing was written."
        ) from None
    return _png(pixels) if options.encoding == "png" else encode_jpeg(pixels, quality=95)


def _blacked_out(pixels: Pixels, boxes: Sequence[Sequence[float]]) -> Pixels:
    height, width, _ = pixels.shape
    margin = MARGIN * max(width, height) * np.array([-1, -1, 1, 1])
    for box in boxes:
        left, top, right, bottom = (
            (np.multiply(box, (width, height) * 2) + margin).clip(0).astype(int)
        )
        pixels[top : bottom + 1, left : right + 1] = 0
    return pixels


def _described(options: Options, row: Row, data: bytes) -> tuple[Row, bytes]:
    width, height = size = Picture(data).size
    quad = row.quad and [[x * width / row.width, y * width / row.width] for x, y in row.quad]
    if quad and options.cuts_out:
        quad = whole(size)
    shown = replace(row, page=1, box=None, width=width, height=height, quad=quad or None)
    return replace(shown, file=_name(options, row), sha256=hashlib.sha256(data).hexdigest()), data


def _name(options: Options, row: Row) -> str:
    """By id: names that users gave may clash, and often name the holder."""
    part, mark = f"-{row.text.pk}" if row.text else "", "" if row.checked else "-automatic"
    return f"{row.scan:08}{part}{mark}.{ENCODINGS[options.encoding]}"


def _png(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    # On photos, trying harder takes several times as long and saves little.
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
