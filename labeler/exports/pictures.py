"""A scan's picture as it is exported."""

import hashlib
import io
from dataclasses import replace

from PIL import Image

from idcurate.core import files
from idcurate.core.errors import BadFileError, StoppedError
from idcurate.core.geometry import Pixels, flat_view, quad_size, whole
from idcurate.core.pictures import Picture, encode_jpeg
from labeler.exports.contents import Row
from labeler.exports.options import ENCODINGS, Options

LARGEST_JPEG_SIDE = 65_500
# OpenCV warps nothing larger.
LARGEST_CROP_SIDE = 16_000


def render(options: Options, row: Row) -> tuple[Row, bytes]:
    """Encoded anew, because loaders ignore EXIF orientation and EXIF may say where it was taken.

    The row that comes back describes the new picture; its `file` is still without a folder.
    """
    try:
        picture = Picture(files.read(row.stored), row.page - 1, row.box)
        if options.pictures == "straightened" and row.quad:
            # Corners may lie far outside the picture, which holds no more detail for that.
            side = min(round(max(quad_size(row.quad))), 2 * max(picture.size), LARGEST_CROP_SIDE)
            pixels = flat_view(picture, row.quad, side)
            quad = whole((pixels.shape[1], pixels.shape[0]))
        else:
            pixels = picture.rgb(LARGEST_JPEG_SIDE)
            scale = pixels.shape[1] / picture.size[0]
            quad = [[x * scale, y * scale] for x, y in row.quad or []]
    except (BadFileError, FileNotFoundError) as error:
        cause = "Its stored file is missing." if isinstance(error, OSError) else error
        raise StoppedError(
            f"Scan {row.scan} cannot be read. {cause} Nothing was written."
        ) from None
    data = _png(pixels) if options.encoding == "png" else encode_jpeg(pixels, quality=95)
    # Named by id: names that users gave may clash, and often name the holder.
    name = f"{row.scan:08}{'' if row.checked else '-automatic'}.{ENCODINGS[options.encoding]}"
    height, width, _ = pixels.shape
    shown = replace(row, page=1, box=None, width=width, height=height, quad=quad or None)
    return replace(shown, file=name, sha256=hashlib.sha256(data).hexdigest()), data


def _png(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    # On photos, trying harder takes several times as long and saves little.
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
