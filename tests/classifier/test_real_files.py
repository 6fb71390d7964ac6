"""One photo, as phones and scanners save it, through each way in."""

import io
import tarfile
import unicodedata
import zipfile

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from idcurate.core.pictures import Picture
from labeler.models import Scan, SourceName
from tests.support import (
    CODES,
    DESIGNS,
    command,
    photo,
    picture,
    run_jobs,
    saved,
    upload,
    write_files,
    zipped,
)


def turned(image, orientation):
    exif, as_shot = Image.Exif(), image.copy()
    exif[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    as_shot.info["exif"] = exif.tobytes()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(ImageOps.exif_transpose(as_shot), "JPEG", exif=exif.tobytes())


def with_swapped_primaries(image):
    """Blue is stored as red, and only the embedded profile says so."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"####").replace(b"bXYZ", b"rXYZ").replace(b"####", b"bXYZ")
    return saved(Image.merge("RGB", image.split()[::-1]), "JPEG", icc_profile=swapped)


def variants(image):
    gray, (width, height) = image.convert("L"), image.size
    clear = image.convert("RGBA")
    clear.paste((0, 0, 0, 0), (0, 0, 20, 20))
    fine = gray.resize((2 * width, height))  # dithered, and with lines twice as far apart as dots
    return {
        **{f"turned{n}.jpg": turned(image, n) for n in range(1, 9)},
        "cmyk.jpg": saved(image.convert("CMYK"), "JPEG"),
        "deep.tif": saved(Image.fromarray(np.uint16(gray) * 257), "TIFF"),
        "fax.tif": saved(fine.convert("1"), "TIFF", compression="group4", dpi=(204, 102)),
        "alpha.png": saved(clear, "PNG", compress_level=1),
        "palette.png": saved(clear.quantize(), "PNG", compress_level=1),
        "profile.jpg": with_swapped_primaries(image),
        "phone.HEIC": saved(image, "HEIF", enc_params={"preset": "ultrafast"}),
        "a.avif": saved(image, "AVIF", speed=10),
        "a.jp2": saved(image, "JPEG2000", quality_layers=[20]),
        "two.JPG": saved(image, "MPO", save_all=True, append_images=[image.reduce(4)]),
        "webp.png": saved(image, "WEBP", method=0),
        "bmp": saved(image, "BMP"),
        "a.pdf": b"\n" + saved(image, "PDF"),
    }


def test_every_kind_of_file_gives_the_answer_of_a_clean_jpeg(catalog, admin, tmp_path):
    taken = photo(DESIGNS[0], 3)
    image = Image.fromarray(taken.pixels)
    kinds = variants(image)
    by_command = command("identify", write_files(tmp_path / "in", kinds))
    by_api = [
        admin.post("/api/v1/identify/", {"file": io.BytesIO(kinds[name])}).json()
        for name in sorted(kinds)
    ]
    admin.post("/api/v1/datasets/heap/imports/", {"upload": upload(admin, kinds)})
    run_jobs()
    stored = admin.get("/api/v1/datasets/heap/scans/").json()["results"]
    for name, *answers, scan in zip(sorted(kinds), by_command, by_api, stored, strict=True):
        assert [*(each["label"] for each in answers), scan["suggested"]] == [CODES[0]] * 3, name
        for each in (*answers, scan):
            corners = np.array(each["quad"]) * image.width / scan["width"]
            assert np.abs(corners - taken.quad).max() < 12, name
        shown = Picture(admin.get(f"{scan['image']}?size=64").content)
        mode = "L" if name in ("deep.tif", "fax.tif") else "RGB"
        seen = np.int16(Image.fromarray(shown.rgb(64)).convert(mode))
        assert np.abs(seen - image.convert(mode).resize((64, 48), Image.BOX)).mean() < 7, name


def test_a_tiffs_previews_are_no_pages(store, tmp_path):
    page, preview = Image.open(io.BytesIO(picture(1))), Image.new("RGB", (9, 6))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    tiff = saved(page.copy(), "TIFF", save_all=True, append_images=[preview, page.copy()])
    command("import_scans", "heap", write_files(tmp_path, {"a.tif": tiff}))
    assert sorted(Scan.objects.values_list("page", "width")) == [(0, 96), (2, 96)]


class Unmarked(zipfile.ZipInfo):
    """A name in a code page, without the flag for UTF-8, as Windows and macOS write it."""

    __slots__ = ["code_page"]

    def _encodeFilenameFlags(self):  # noqa: N802
        return self.filename.encode(self.code_page), self.flag_bits


@pytest.mark.parametrize(
    ("code_page", "names"),
    [
        ("gbk", ["张三/护照.jpg", "李四/护照.jpg"]),
        ("cp866", ["Иванов/паспорт.jpg", "Петров/паспорт.jpg"]),
        ("cp850", ["Müller/pièce.jpg", "Ibáñez/pièce.jpg"]),
        ("utf-8", ["张三/паспорт.jpg", unicodedata.normalize("NFD", "Ibáñez/pièce.jpg")]),
    ],
)
def test_names_in_a_zip_are_read_as_they_were_written(catalog, admin, tmp_path, code_page, names):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for number, name in enumerate([*names, f"__MACOSX/._{names[0]}", ".DS_Store", "Thumbs.db"]):
            entry = Unmarked(name)
            entry.code_page = code_page
            archive.writestr(entry, picture(number))
    typed = unicodedata.normalize("NFC", names[1])
    labels = write_files(tmp_path, {"l.csv": f"file,label\n{typed},{CODES[0]}"}) / "l.csv"
    [counts] = command("import_scans", "heap", tmp_path / "a.zip", "--labels", labels)
    assert (counts["added"], counts["skipped"], counts["labelled"]) == (2, 3, 1)
    assert [name.name.partition(".zip/")[2] for name in SourceName.objects.order_by("pk")] == names
    [found] = admin.get("/api/v1/datasets/heap/scans/", {"file": typed}).json()["results"]
    assert found["label"] == CODES[0]


def test_no_entry_of_an_archive_lands_outside_the_store(store, tmp_path):
    inner = zipped({"../../a.jpg": picture(1), f"{tmp_path}/b.jpg": picture(2)})
    with tarfile.open(tmp_path / "in.tar", "w") as archive:
        entry = tarfile.TarInfo("../c.zip")
        entry.size = len(inner)
        archive.addfile(entry, io.BytesIO(inner))
    assert command("import_scans", "heap", tmp_path / "in.tar")[0]["added"] == 2
    assert not [*tmp_path.rglob("?.*"), *store.parent.glob("?.*"), *store.rglob("?.*")]


def test_locked_files_are_listed_with_that_reason(store, tmp_path):
    import pikepdf

    pdf = pikepdf.open(io.BytesIO(picture(1, "PDF")))
    pdf.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="a", owner="b"))
    pdf.save(tmp_path / "open.pdf", encryption=pikepdf.Encryption(owner="b"))
    locked = bytearray(zipped({"a.jpg": picture(2)}))
    locked[locked.rindex(b"PK\x01\x02") + 8] |= 1
    [counts] = command("import_scans", "heap", write_files(tmp_path, {"z.zip": locked}), status=1)
    assert counts["added"] == 1
    assert [each["reason"] for each in counts["failed"]] == ["It is locked with a password."] * 2
