"""The one decoder: any supported file becomes an upright, opaque, 8-bit sRGB picture."""

import io
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageSequence, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from idcurate.core.errors import BadFileError
from idcurate.core.geometry import Pixels

MAX_PIXELS = 260_000_000
MAX_PAGES = 2_000
PDF_DPI = 300
# Some writers give each pixel of a photo a whole point, which makes the page a poster.
LONGEST_PDF_SIDE = 5000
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

# Readers accept some bytes before a PDF's header, such as a BOM or an empty line.
PDF_START = re.compile(rb"[\s\xef\xbb\xbf\0]{0,1024}%PDF-")
NEW_SUBFILE_TYPE = 254
# What white may be in grey of more than 8 bits, which need not use them all.
WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)
# By the colour space in a profile's header.
PROFILED = {b"RGB ": "RGB", b"CMYK": "CMYK", b"GRAY": "L"}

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
        self._data, self.page = data, page
        self._orientation, self.dpi = 1, float(PDF_DPI)
        # A TIFF may hold small copies of its pages among them.
        self.is_preview = False
        with _as_bad_file(data):
            self.format, (width, height) = self._read_header()
        if width * height > MAX_PIXELS:
            raise BadFileError(
                f"It has {width:,} × {height:,} pixels; the limit is {MAX_PIXELS:,} in all."
            )
        self._page_size = (width, height)
        self._box = box
        self.size = (box[2] - box[0], box[3] - box[1]) if box else self._page_size

    @cached_property
    def pages(self) -> int:
        """Further frames of other formats are previews, depth maps or animation, not pages."""
        with _as_bad_file(self._data):
            if self.format == "PDF":
                with self._pdf() as document:
                    pages = len(document)
            else:
                pages = _frames(self._open()) if self.format == "TIFF" else 1
        if pages > MAX_PAGES:
            raise BadFileError(f"It has more than {MAX_PAGES:,} pages, which is the limit.")
        return pages

    def gray(self, long_side: int) -> Pixels:
        """Height × width, scaled down (never up) to fit `long_side`."""
        return self._decode("L", long_side)

    def rgb(self, long_side: int) -> Pixels:
        """Height × width × 3, scaled down (never up) to fit `long_side`."""
        return self._decode("RGB", long_side)

    def _read_header(self) -> tuple[str, tuple[int, int]]:
        if PDF_START.match(self._data):
            with self._pdf() as document:
                points = document.get_page_size(self.page)
            self.dpi = min(PDF_DPI, 72 * LONGEST_PDF_SIDE / max(points))
            width, height = (max(1, round(side * self.dpi / 72)) for side in points)
            return "PDF", (width, height)
        image = self._open()
        width, height = image.size
        # The TIFF reader turns pictures itself. Asking a PNG for EXIF would decode all of it.
        if "exif" in image.info and image.format != "TIFF":
            self._orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        if self._orientation in (5, 6, 7, 8):
            width, height = height, width
        if isinstance(image, TiffImageFile):
            self.is_preview = self.page > 0 and bool(image.tag_v2.get(NEW_SUBFILE_TYPE, 0) & 1)
            width, height = _with_square_pixels(image)
        return str(image.format), (width, height)

    def _open(self) -> Image.Image:
        image = Image.open(io.BytesIO(self._data), formats=FORMATS)
        if self.page:
            image.seek(self.page)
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
            steps = np.tile(np.divide(image.size, self._page_size), 2)
            left, top, right, bottom = np.rint(self._box * steps).astype(int).tolist()
            image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
        size = tuple(max(1, round(side * scale)) for side in self.size)
        if size == image.size:
            return np.array(image)
        return np.asarray(cv2.resize(np.asarray(image), size, interpolation=cv2.INTER_AREA))

    def _load(self, mode: Mode, scale: float) -> Image.Image:
        if self.format == "PDF":
            with self._pdf() as document:
                bitmap = document[self.page].render(scale=scale * self.dpi / 72)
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


def page_of(data: bytes, number: int) -> Picture:
    """Counted from 1."""
    if number > (pages := Picture(data).pages):
        raise BadFileError(f"There is no page {number}: it has {pages}.")
    return Picture(data, number - 1)


def _frames(image: Image.Image) -> int:
    """Counting stops past the limit, because each frame takes longer than the one before."""
    return sum(1 for _ in islice(ImageSequence.Iterator(image), MAX_PAGES + 1))


def _with_square_pixels(image: TiffImageFile) -> tuple[int, int]:
    """A fax at normal resolution has half as many lines to the inch as dots."""
    across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
    if not (across > 0 and down > 0 and 1 / 5 < across / down < 5):
        return image.size
    if image.tag_v2.get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8):
        across, down = down, across
    finest = max(across, down)
    return round(image.width * finest / across), round(image.height * finest / down)


def _flattened(image: Image.Image, mode: Mode) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # `convert` would clip deep grey to white
        levels = np.asarray(image)
        brightest = np.nanmax(levels)
        white = next((each for each in WHITES if each >= brightest), brightest)
        image = Image.fromarray(cv2.convertScaleAbs(levels.astype(np.float32), alpha=255 / white))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    if image.mode not in ("1", "L", "RGB", "CMYK"):
        image = image.convert("RGB")
    if profile and PROFILED.get(profile[16:20]) == image.mode:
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


def encode_jpeg(rgb: Pixels, quality: int = 90, comment: bytes = b"") -> bytes:
    """A JPEG that holds the pixels, and no metadata but the comment."""
    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "JPEG", quality=quality, comment=comment)
    return buffer.getvalue()
