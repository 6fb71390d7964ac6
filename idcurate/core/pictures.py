"""The one decoder: any supported file becomes an upright, opaque, 8-bit sRGB picture."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, Literal

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from idcurate.core.errors import BadFileError
from idcurate.core.geometry import Pixels

MAX_PIXELS = 260_000_000
MAX_PAGES = 2_000
PDF_DPI = 300
# Naming the formats keeps files away from Pillow's other readers, such as EPS through Ghostscript.
FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "JPEG2000", "HEIF"]
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Box = tuple[int, int, int, int]
Mode = Literal["L", "RGB"]

Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit refuses phone photos; MAX_PIXELS applies instead
pillow_heif.register_heif_opener()
cv2.setNumThreads(0)  # work is spread by forking, which OpenCV's thread pool does not survive
_pdfium_lock = threading.Lock()


class Picture:
    """One page of a file, or a box (left, top, right, bottom) of it, decoded on demand.

    Making one reads the header alone. Both that and decoding raise BadFileError.
    """

    def __init__(self, data: bytes, page: int = 0, box: Box | None = None) -> None:
        self._data, self._page = data, page
        self._orientation = 1
        with _as_bad_file(data):
            self.format, self.pages, (width, height) = self._read_header()
        if self.pages > MAX_PAGES:
            raise BadFileError(f"It has {self.pages:,} pages; the limit is {MAX_PAGES:,}.")
        if width * height > MAX_PIXELS:
            raise BadFileError(
                f"It has {width:,} × {height:,} pixels; the limit is {MAX_PIXELS:,} in all."
            )
        self._page_size = (width, height)
        self._box = box
        self.size = (box[2] - box[0], box[3] - box[1]) if box else self._page_size

    def gray(self, long_side: int) -> Pixels:
        """Height × width, scaled down (never up) to fit `long_side`."""
        return self._decode("L", long_side)

    def rgb(self, long_side: int) -> Pixels:
        """Height × width × 3, scaled down (never up) to fit `long_side`."""
        return self._decode("RGB", long_side)

    def _read_header(self) -> tuple[str, int, tuple[int, int]]:
        if self._data.startswith(b"%PDF-"):
            with self._pdf() as document:
                points = document.get_page_size(self._page)
                width, height = (math.ceil(side * PDF_DPI / 72) for side in points)
                return "PDF", len(document), (width, height)
        image = self._open()
        width, height = image.size
        # The TIFF reader turns pictures itself. Asking a PNG for EXIF would decode all of it.
        if "exif" in image.info and image.format != "TIFF":
            self._orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        if self._orientation in (5, 6, 7, 8):
            width, height = height, width
        # Further frames of other formats are previews, depth maps or animation, not pages.
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        return str(image.format), pages, (width, height)

    def _open(self) -> Image.Image:
        image = Image.open(io.BytesIO(self._data), formats=FORMATS)
        if self._page:
            image.seek(self._page)
        return image

    @contextmanager
    def _pdf(self) -> Iterator[Any]:
        import pypdfium2  # slow to import, and most batches hold no PDF

        with _pdfium_lock, closing(pypdfium2.PdfDocument(self._data)) as document:
            yield document

    def _decode(self, mode: Mode, long_side: int) -> Pixels:
        scale = min(1.0, long_side / max(self.size))
        with _as_bad_file(self._data):
            image = _flattened(self._load(mode, scale), mode)
        if self._orientation in UPRIGHT:
            image = image.transpose(UPRIGHT[self._orientation])
        if self._box:
            left, top, right, bottom = (
                round(edge * image.width / self._page_size[0]) for edge in self._box
            )
            image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
        size = tuple(max(1, round(side * scale)) for side in self.size)
        return np.asarray(cv2.resize(np.asarray(image), size, interpolation=cv2.INTER_AREA))

    def _load(self, mode: Mode, scale: float) -> Image.Image:
        if self.format == "PDF":
            with self._pdf() as document:
                bitmap = document[self._page].render(scale=scale * PDF_DPI / 72)
                page: Image.Image = bitmap.to_pil().copy()
                bitmap.close()
            return page
        image = self._open()
        # A JPEG decodes several times faster at 1/2, 1/4 or 1/8 of its size.
        # The slack lets an odd number of pixels be halved too.
        least = scale * 0.995
        image.draft(mode, (math.ceil(image.width * least), math.ceil(image.height * least)))
        image.load()
        return image


def _flattened(image: Image.Image, mode: Mode) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # `convert` would clip deep grey to white
        levels = np.asarray(image)
        image = Image.fromarray(cv2.convertScaleAbs(levels, alpha=255 / max(levels.max(), 1e-9)))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        with suppress(ImageCms.PyCMSError):  # viewers, too, ignore a broken profile
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            )
            image = converted or image
    return image if image.mode == mode else image.convert(mode)


@contextmanager
def _as_bad_file(data: bytes) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        reason = "It is not a picture in a supported format." if data else "The file is empty."
        raise BadFileError(reason) from error
    except Exception as error:  # decoders raise a dozen unrelated types on damaged input
        if "password" in str(error).lower():
            raise BadFileError("It is locked with a password.") from error
        raise BadFileError(f"It is damaged or cut off ({error}).") from error


def encode_jpeg(rgb: Pixels, quality: int = 90) -> bytes:
    """A JPEG that holds the pixels and no metadata."""
    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
