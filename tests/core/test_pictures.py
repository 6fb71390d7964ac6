import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from idcurate.core import pictures
from idcurate.core.errors import BadFileError
from idcurate.core.pictures import Picture
from tests.support import picture, saved

CLEAN = Picture(picture(1, "PNG")).rgb(96)
IMAGE = Image.fromarray(CLEAN)


def difference(pixels, expected=CLEAN):
    assert pixels.shape == expected.shape
    return np.abs(pixels.astype(int) - expected).mean()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_it_turns_pictures_upright(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    as_shot = IMAGE.copy()
    as_shot.info["exif"] = exif.tobytes()
    as_shot = ImageOps.exif_transpose(as_shot)
    exif[ExifTags.Base.Orientation] = orientation
    as_shot.info.pop("exif")
    decoded = Picture(saved(as_shot, format, exif=exif.tobytes()))
    assert decoded.size == (96, 64)
    assert difference(decoded.rgb(96)) < 12


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("RGB", "BMP"), ("RGB", "JPEG2000"), ("RGBA", "PNG"), ("P", "GIF")],
)
def test_every_format_gives_the_same_picture(mode, format):
    image = IMAGE.quantize() if mode == "P" else IMAGE.convert(mode)
    assert difference(Picture(saved(image, format)).rgb(96)) < 8


def test_16_bit_grey_is_not_clipped_to_white():
    grey = np.array(IMAGE.convert("L"))
    grey[0, 0] = 255
    deep = Image.fromarray(grey.astype(np.uint16) * 257)
    assert difference(Picture(saved(deep, "PNG")).gray(96), grey) < 1


def test_transparency_lies_on_white():
    assert (Picture(saved(Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG")).rgb(8) == 255).all()


@pytest.mark.parametrize(("format", "options"), [("TIFF", {}), ("PDF", {"resolution": 300})])
def test_pages_are_decoded_one_by_one(format, options):
    data = saved(
        Image.new("RGB", (96, 64)), format, save_all=True, append_images=[IMAGE], **options
    )
    assert Picture(data).pages == 2
    assert (
        difference(Picture(data, 1).rgb(48)[:30, :46], Picture(picture(1)).rgb(48)[:30, :46]) < 16
    )


def test_a_phones_multi_picture_jpeg_is_one_page():
    assert Picture(saved(IMAGE, "MPO", save_all=True, append_images=[IMAGE])).pages == 1


def test_a_box_is_cut_from_the_page():
    part = Picture(picture(1, "PNG"), box=(16, 16, 64, 48))
    assert part.size == (48, 32)
    assert difference(part.rgb(500), CLEAN[16:48, 16:64]) == 0


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"plain text", "not a picture"),
        (picture(1)[:-200], "cut off"),
        (picture(1, "PNG")[:-100], "cut off"),
        (b"%PDF-1.7 and no more", "damaged"),
    ],
    ids=["empty", "text", "jpeg", "png", "pdf"],
)
def test_a_bad_file_names_its_fault(data, reason):
    with pytest.raises(BadFileError, match=reason):
        Picture(data).gray(32)


def test_too_many_pixels_are_refused_from_the_header(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 96 * 64 - 1)
    with pytest.raises(BadFileError, match="96 × 64 pixels"):
        Picture(picture(1))
