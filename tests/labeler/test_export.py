import csv
import hashlib
import io
import zipfile

from PIL import ExifTags, Image

from labeler.exports.targets import PARTIAL
from labeler.models import Scan
from tests.support import command, import_pictures, picture, run_jobs, write_files

LABELS = ["card"] * 10 + ["passport"] * 3 + ["visa"] * 2 + ["noprado"]


def manifest(folder):
    return list(csv.DictReader(io.StringIO((folder / "manifest.csv").read_text())))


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
    assert "Label some first" in command("export", "heap", tmp_path / "out", status=3)


def test_a_failed_export_leaves_nothing(store, tmp_path):
    import_pictures(tmp_path, 18, LABELS)
    (store / Scan.objects.filter(label__design__code="visa").last().source.file).unlink()
    command("export", "heap", tmp_path / "out", status=3)
    assert not list((tmp_path / "out").iterdir())


def test_the_api_keeps_a_zip_until_it_is_deleted(admin, store, tmp_path):
    import_pictures(tmp_path, 18, LABELS)
    assert admin.post("/api/v1/datasets/heap/exports/").status_code == 202
    run_jobs()
    [export] = admin.get("/api/v1/datasets/heap/exports/").json()["results"]
    archive = zipfile.ZipFile(io.BytesIO(admin.get(export["download"]).getvalue()))
    assert len(archive.namelist()) == 16
    assert admin.delete(export["download"]).status_code == 204
    assert not list(store.rglob("*.zip"))


def test_what_a_killed_export_left_is_cleared_away(store, tmp_path):
    import_pictures(tmp_path, 1, ["card"])
    out = write_files(tmp_path / "out", {f"{PARTIAL}x/train/card/1.jpg": b""})
    command("export", "heap", out)
    assert sorted(path.name for path in out.iterdir()) == ["manifest.csv", "too_few"]
