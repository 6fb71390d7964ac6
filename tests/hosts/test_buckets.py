import csv
import io
import os

import pytest
from django.core.files.storage import default_storage

from classifier import index
from idcurate.core import files
from idcurate.core.places import place
from labeler.models import Scan, SourceName
from prado.models import Design
from tests.support import CODES, DESIGNS, command, photo_jpeg, picture, write_files, zipped


@pytest.fixture
def store(store, s3, settings, tmp_path):
    settings.STORE = place(s3.new_prefix())
    settings.LEDGER, settings.FETCHED = settings.STORE / "erasures.jsonl", tmp_path / "fetched"
    own = {
        "BACKEND": "idcurate.core.storage.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": s3.BUCKET, "location": (settings.STORE / "files").key},
    }
    settings.STORAGES = {**settings.STORAGES, "default": own}
    return settings.STORE


@pytest.fixture
def inbox(s3):
    return place(s3.new_prefix())


def test_a_prefix_is_imported_as_a_folder_is(store, inbox, client_of, annotator, s3):
    Design.objects.create(code="card")
    objects = {
        "in/Zoë Ó/a+b #1%.jpg": picture(1),
        "in/no suffix": picture(2, "PNG"),
        "in/more.zip": zipped({"3.jpg": picture(3)}),
        "in/archive in disguise.jpg": zipped({"4.jpg": picture(4), "5.jpg": picture(5)}),
        "in/cut.jpg": picture(6)[:200],
        "in/README.txt": b"Hello",
        "in-other/7.jpg": picture(7),
        "labels.csv": "file,label\nZoë Ó/a+b #1%.jpg,card\n".encode(),
    }
    for name, data in objects.items():
        (inbox / name).write_bytes(data)
    s3.client.put_object(Bucket=s3.BUCKET, Key=f"{inbox.key}/in/empty folder/")
    labels = ("--labels", inbox / "labels.csv")
    [counts] = command("import_scans", "heap", f"{inbox}/in/", *labels, status=1)
    assert (counts["added"], counts["skipped"], counts["labelled"]) == (5, 1, 1)
    assert [each["file"] for each in counts["failed"]] == [f"{inbox}/in/cut.jpg"]
    assert SourceName.objects.filter(name=f"{inbox}/in/Zoë Ó/a+b #1%.jpg").exists()
    assert command("import_scans", "heap", inbox / "in-other/7.jpg")[0]["added"] == 1

    assert "nothing at" in command("import_scans", "heap", inbox / "i", status=2)
    assert "NoSuchBucket" in command("import_scans", "heap", "s3://misspelt/in", status=3)
    assert "no bucket" in command("import_scans", "heap", "s3://", status=2)

    image = annotator.post("/api/v1/datasets/heap/next/").json()["image"]
    assert annotator.get(image).content.startswith(b"\xff\xd8")
    assert client_of(None, "outsider").get(image).status_code == 404
    assert command("verify")[0]["failed"] == []


@pytest.mark.django_db(transaction=True)
def test_an_export_to_a_prefix_is_whole_and_replaces_only_an_unfinished_one(store, inbox, tmp_path):
    Design.objects.create(code="card")
    scans = write_files(tmp_path / "in", {f"card/{n}.jpg": picture(n) for n in range(25)})
    command("import_scans", "heap", scans, "--labels-from-folders")
    for left_by_a_kill in ("unfinished-idcurate-export", "images/old.jpg"):
        (inbox / left_by_a_kill).write_bytes(b"")
    command("export", "heap", inbox)
    command("export", "heap", tmp_path / "out")
    local = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert {*inbox.storage().under("")} == {str(p.relative_to(tmp_path / "out")) for p in local}
    rows = list(csv.DictReader(io.StringIO((inbox / "manifest.csv").read_bytes().decode())))
    assert [files.digest(io.BytesIO((inbox / row["file"]).read_bytes())) for row in rows] == [
        row["sha256"] for row in rows
    ]
    assert len(rows) == 25
    assert "not empty" in command("export", "heap", inbox, status=2)
    assert "own files" in command("export", "heap", store / "files/x", status=2)
    [erased] = command("erase", "--file", scans / "card/0.jpg")
    assert str(inbox) in [copy["path"] for copy in erased["copies"]]


def test_a_host_fetches_each_version_once_and_drops_what_is_gone(store, settings):
    large = os.urandom(17 * 2**20)
    for name, data in {"a/one": b"1", "a/deep/two": large, "ab": b"3"}.items():
        files.write(name, data)
    first = files.local_path("a")
    assert ((first / "one").read_bytes(), (first / "deep/two").read_bytes()) == (b"1", large)
    written = (first / "one").stat().st_mtime_ns
    assert (files.local_path("a") / "one").stat().st_mtime_ns == written

    files.write("a/one", b"2")
    assert (files.local_path("a") / "one").read_bytes() == b"2"
    assert files.local_path("ab").read_bytes() == b"3"
    files.discard_leftovers()
    assert not first.exists()
    files.delete_folder("a")
    files.discard_leftovers()
    assert [path.name for path in settings.FETCHED.rglob("*") if path.is_file()] == ["ab"]
    assert list(files.under("")) == ["ab"]
    with pytest.raises(FileNotFoundError):
        files.read("a/one")
    with pytest.raises(NotImplementedError):
        default_storage.url("ab")


@pytest.mark.django_db(transaction=True)
def test_an_erasure_reaches_the_bucket_and_the_fetched_index(
    store, catalog_folder, admin, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(index, "FLAT_LIMIT", 0)
    command("import_catalog", catalog_folder)
    photos = {f"{CODES[0]}/{n}.jpg": photo_jpeg(DESIGNS[0], n) for n in (1, 2)}
    command("import_scans", "heap", write_files(tmp_path / "in", photos), "--labels-from-folders")
    command("suggest", "heap")
    scan = Scan.objects.earliest("pk")
    assert scan.suggested.code == CODES[0]
    assert admin.put(f"/api/v1/scans/{scan.pk}/reference/").status_code == 200
    command("suggest", "heap")
    scan.refresh_from_db()
    in_index = index.load([])[0].thumbnail(scan.promoted_to_id)[2000:2100]
    needles = [photos[f"{CODES[0]}/1.jpg"], in_index]

    def held():
        fetched = [path.read_bytes() for path in settings.FETCHED.rglob("*") if path.is_file()]
        stored = list(map(files.read, files.under("")))
        return [any(n in data for data in each) for each in (stored, fetched) for n in needles]

    assert held() == [True, True, False, True]
    command("erase", "--file", tmp_path / "in" / CODES[0] / "1.jpg")
    assert held() == [False] * 4
    assert b'"marks"' in settings.LEDGER.read_bytes()
    assert command("verify")[0]["failed"] == []
