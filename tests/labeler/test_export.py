import csv
import hashlib
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import ExifTags, Image

from labeler.exports.targets import PARTIAL
from labeler.exports.writing import FORMATS
from labeler.models import Label, Scan, State
from prado.models import Design
from tests.support import command, import_pictures, picture, run_jobs, saved, write_files

LABELS = ["card"] * 10 + ["passport"] * 3 + ["visa"] * 2 + ["noprado"]
CORNERS = [[80.0, 10.0], [80.0, 50.0], [20.0, 50.0], [20.0, 10.0]]


def manifest(folder, name="manifest.csv"):
    return list(csv.DictReader(io.StringIO((folder / name).read_text())))


def make_automatic(scans):
    Label.objects.filter(scan__in=scans).update(checked=False)
    scans.update(state=State.AUTOMATIC)


def test_every_split_has_the_same_classes(store, tmp_path):
    import_pictures(tmp_path, 18, LABELS)
    out = tmp_path / "out"
    assert command("export", "heap", out) == [
        {"classes": 2, "train": 7, "validation": 3, "test": 3, "too_few": 2}
    ]
    folders = {p.name: sorted(c.name for c in p.iterdir()) for p in out.iterdir() if p.is_dir()}
    both = ["card", "passport"]
    assert folders == {"train": both, "validation": both, "test": both, "too_few": ["visa"]}
    rows = manifest(out)
    assert {out / row["file"] for row in rows} == set(out.rglob("*.jpg"))
    for number, row in enumerate(sorted(rows, key=lambda row: row["source"])):
        assert row["sha256"] == hashlib.sha256((out / row["file"]).read_bytes()).hexdigest()
        assert row["source_sha256"] == hashlib.sha256(picture(number)).hexdigest()
        assert row["file"].startswith(f"{row['split']}/{LABELS[number]}/")


def test_scans_keep_their_split_as_the_dataset_grows(store, tmp_path):
    for count in (5, 30):
        import_pictures(tmp_path, count, ["card"] * count)
        command("export", "heap", tmp_path / f"{count}")
    small, large = ({row["file"] for row in manifest(tmp_path / name)} for name in ("5", "30"))
    assert small < large


def test_pictures_are_upright_without_metadata_and_names_stay_text(store, tmp_path, monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Jane"
    table = "file,label,note\n=1+1.jpg,card,@home\n"
    monkeypatch.chdir(write_files(tmp_path, {"=1+1.jpg": picture(1, exif=exif), "l.csv": table}))
    command("import_scans", "heap", "=1+1.jpg", "--labels", "l.csv")
    command("export", "heap", "out")
    [row] = manifest(tmp_path / "out")
    assert (row["source"], row["metadata_note"]) == ("'=1+1.jpg", "'@home")
    with Image.open(tmp_path / "out" / row["file"]) as exported:
        assert (exported.size, dict(exported.getexif())) == ((64, 96), {})


def test_it_never_writes_into_a_folder_in_use(store, tmp_path):
    import_pictures(tmp_path, 1, ["card"])
    assert "not an empty folder" in command("export", "heap", tmp_path, status=2)


def test_it_stops_when_nothing_is_checked(store, tmp_path):
    import_pictures(tmp_path, 1)
    assert "Label some first" in command("export", "heap", tmp_path / "new/out", status=3)
    assert not (tmp_path / "new").exists()


def test_a_failed_export_leaves_nothing(store, tmp_path):
    import_pictures(tmp_path, 18, LABELS)
    (store / Scan.objects.filter(label__design__code="visa").last().source.file).unlink()
    assert "stored file is missing" in command("export", "heap", tmp_path / "out", status=3)
    assert not (tmp_path / "out").exists()


def test_the_api_keeps_a_zip_until_it_is_deleted(admin, store, tmp_path):
    import_pictures(tmp_path, 18, LABELS)
    assert admin.post("/api/v1/datasets/heap/exports/").status_code == 202
    run_jobs()
    [export] = admin.get("/api/v1/datasets/heap/exports/").json()["results"]
    archive = zipfile.ZipFile(io.BytesIO(admin.get(export["download"]).getvalue()))
    assert len(archive.namelist()) == 17
    assert admin.delete(export["download"]).status_code == 204
    assert not list(store.rglob("*.zip"))


def test_what_a_killed_export_left_is_cleared_away(store, tmp_path):
    import_pictures(tmp_path, 1, ["card"])
    out = write_files(tmp_path / "out", {f"{PARTIAL}x/train/card/1.jpg": b""})
    command("export", "heap", out)
    assert sorted(path.name for path in out.iterdir()) == [
        "datasheet.md",
        "manifest.csv",
        "too_few",
    ]


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"text"}))
def test_every_format_has_all_pictures_a_manifest_and_a_datasheet(store, tmp_path, format):
    names = {f"{folder}/001.jpg": picture(seed) for seed, folder in enumerate(["[c]|", "a", "b"])}
    table = "file,label\n" + "".join(f"{name},card\n" for name in names)
    write_files(tmp_path / "in", {**names, "l.csv": table})
    command("import_scans", "heap", tmp_path / "in", "--labels", tmp_path / "in/l.csv")
    out = tmp_path / "out"
    command("export", "heap", out, "--format", format, "--encoding", "png")
    rows = manifest(out)
    assert {out / row["file"] for row in rows} == set(out.rglob("*.png"))
    for seed, row in enumerate(rows):
        with Image.open(out / row["file"]) as png, Image.open(io.BytesIO(picture(seed))) as source:
            assert (png.tobytes(), png.info) == (source.tobytes(), {})
    assert sorted(row["split"] for row in rows) == ["test", "train", "validation"]
    datasheet = (out / "datasheet.md").read_text()
    for line in ["| card | 1 | 1 | 1 | 0 |", "/in/\\[c\\]\\| | 1 |", "with the scans | 3 |"]:
        assert line in datasheet


def test_a_crop_is_the_document_alone_and_upright(store, tmp_path):
    pixels = np.zeros((64, 96, 3), np.uint8)
    pixels[10:50, 20:50], pixels[10:50, 50:80] = (0, 0, 255), (255, 0, 0)
    import_pictures(tmp_path, 1, ["card"])
    write_files(tmp_path, {"visa/turned.png": saved(Image.fromarray(pixels), "PNG")})
    command("import_scans", "heap", tmp_path / "visa", "--labels-from-folders")
    Scan.objects.filter(design__code="visa").update(found_quad=CORNERS)
    [counts] = command("export", "heap", tmp_path / "out", "--pictures", "straightened")
    whole, crop = (Image.open(tmp_path / "out" / row["file"]) for row in manifest(tmp_path / "out"))
    assert (counts["left_whole"], whole.size, crop.size) == (1, (96, 64), (40, 60))
    assert [np.argmax(crop.getpixel((20, y))) for y in (10, 50)] == [0, 2]


def test_coco_has_corners_and_stays_inside_the_picture(store, tmp_path):
    import_pictures(tmp_path, 2, ["card", "visa"])
    quad = [[-10, 10], [80, 10], [80, 50], [-10, 50]]
    Scan.objects.filter(design__code="visa").update(corners=quad, found_quad=CORNERS)
    command("export", "heap", tmp_path / "out", "--format", "coco")
    coco = json.loads((tmp_path / "out/annotations/too_few.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    assert [
        (names[each["category_id"]], each["bbox"], each["area"], each["keypoints"])
        for each in coco["annotations"]
    ] == [
        ("card", [0, 0, 96, 64], 96 * 64, [0] * 12),
        ("visa", [0, 10, 80, 40], 80 * 40, [0, 0, 0, 80, 10, 2, 80, 50, 2, 0, 0, 0]),
    ]
    assert all((tmp_path / "out/images/too_few" / i["file_name"]).exists() for i in coco["images"])


def test_labels_alone_name_the_imported_files_and_come_back(store, tmp_path, monkeypatch):
    Design.objects.create(code="-card")
    table = "file,label,side,note\n=1+1.jpg,-card,verso,@home\n"
    monkeypatch.chdir(write_files(tmp_path, {"=1+1.jpg": picture(1), "l.csv": table}))
    command("import_scans", "heap", "=1+1.jpg", "--labels", "l.csv")
    Scan.objects.update(corners=[[-1.5, 0], *CORNERS[:3]])
    command("export", "heap", "out", "--format", "csv", "--pictures", "none")
    [row] = manifest(tmp_path / "out", "labels.csv")
    assert (row["file"], row["label"], row["x1"]) == ("'=1+1.jpg", "'-card", "-1.5")
    assert not list((tmp_path / "out").rglob("*.jpg"))
    command("import_scans", "copy", "=1+1.jpg", "--labels", "out/labels.csv")
    copy = Scan.objects.get(dataset__name="copy")
    assert (str(copy.label), copy.label.side, copy.metadata["note"]) == ("-card", "verso", "@home")
    assert "needs pictures" in command("export", "heap", "new", "--pictures", "none", status=2)


def test_automatic_labels_are_exported_on_request_marked_and_never_scored(store, tmp_path):
    import_pictures(tmp_path, 12, ["card"] * 12)
    make_automatic(Scan.objects.filter(pk__gt=Scan.objects.earliest("pk").pk + 4))
    assert command("export", "heap", tmp_path / "a")[0]["train"] == 3
    [counts] = command("export", "heap", tmp_path / "b", "--automatic")
    assert (counts["automatic"], counts["train"], counts["test"]) == (7, 10, 1)
    marked = [row for row in manifest(tmp_path / "b") if row["checked"] == "false"]
    assert [row["file"].endswith("-automatic.jpg") for row in marked] == [True] * 7
    assert command("export", "heap", tmp_path / "c", "--snapshot", "snapshot-2")[0]["train"] == 3
    too_late = ["--snapshot", "snapshot-1", "--automatic"]
    assert "without automatic" in command("export", "heap", tmp_path / "d", *too_late, status=2)
    [back] = command(
        "import_scans", "copy", tmp_path / "b", "--labels", tmp_path / "b/manifest.csv"
    )
    assert back["labelled"] == 5
    assert command("import_scans", "b", tmp_path / "b", "--labels-from-folders")[0]["labelled"] == 5


def test_labels_that_are_no_design_lie_beside_the_splits_on_request(store, tmp_path):
    import_pictures(tmp_path, 3, ["noprado", "QMB-A", "card"])
    assert command("export", "heap", tmp_path / "out", "--other-labels")[0]["other"] == 2
    folders = [row["file"].rpartition("/")[0] for row in manifest(tmp_path / "out")]
    assert folders == ["other/noprado", "other/QMB-A", "too_few/card"]


def test_a_prado_picture_that_was_imported_as_a_scan_stays_behind(store, tmp_path):
    references = {"QMA-AO-01001_123456.jpg": picture(0), "card.jpg": picture(1)}
    command("import_catalog", write_files(tmp_path / "catalog", references))
    import_pictures(tmp_path, 3, ["QMA-AO-01001", "card", "QMA-AO-01001"])
    assert command("export", "heap", tmp_path / "out")[0]["prado_pictures"] == 1
    assert [row["source"][-7:] for row in manifest(tmp_path / "out")] == ["001.jpg", "002.jpg"]
