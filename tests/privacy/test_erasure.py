import hashlib
import io
import threading
import zipfile
from datetime import timedelta

import numpy as np
import pikepdf
import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone
from PIL import Image

from classifier import index
from classifier.map import atlas
from classifier.models import ModelVersion
from classifier.vision import specimens
from idcurate.core import files, gates, jobs
from idcurate.core.models import Event, Job, Role
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.erasure import erasing, retention
from labeler.models import Dataset, Erasure, Export, Scan, Source
from tests.support import (
    CODES,
    DESIGNS,
    command,
    database_bytes,
    import_pictures,
    photo_jpeg,
    picture,
    run_jobs,
    saved,
    upload,
    wait_until,
    write_files,
)

pytestmark = pytest.mark.django_db(transaction=True)
HEAP = "/api/v1/datasets/heap/"


def holders_of(store, *needles):
    """The files of the data folder, and of the ZIPs among them, that hold any of these bytes."""
    database = database_bytes()
    found = ["the database"] * any(needle in database for needle in needles)
    for path in [*store.rglob("*"), *settings.SCRATCH.rglob("*"), settings.LEDGER]:
        contents = [path.read_bytes()] if path.is_file() else []
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents += map(archive.read, archive.namelist())
        if any(needle in content for needle in needles for content in contents):
            found.append(path.name)
    return found


def inner(data):
    """Past the headers, which all files of a kind share."""
    return bytes(data[len(data) * 3 // 4 :][:48])


def scan_named(name, page=0):
    return Scan.objects.get(source__names__name__endswith=name, page=page, dataset__name="heap")


def pixels(scan):
    return scan.stored.picture().rgb(96).astype(int)


def test_nothing_of_an_erased_document_is_left_anywhere(
    catalog, dataset, admin, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(index, "FLAT_LIMIT", 2)
    photos = {f"{n}.jpg": photo_jpeg(DESIGNS[n % 2], n) for n in range(1, 9)}
    own = {"Quillfeather.jpg": photo_jpeg(DESIGNS[0], 11), "back.jpg": photo_jpeg(DESIGNS[0], 12)}
    rows = [f"{n}.jpg,{CODES[n % 2]},,,\n" for n in range(1, 9)]
    rows += [f"{name},{CODES[0]},holder-Zyx,case-Wvu,train\n" for name in own]
    write_files(tmp_path, {"labels.csv": "file,label,document,case,split\n" + "".join(rows)})
    folder = write_files(tmp_path / "in", photos | own)
    command("import_scans", "heap", folder, "--labels", tmp_path / "labels.csv")
    run_jobs()
    scan = scan_named("Quillfeather.jpg")
    admin.patch(f"/api/v1/scans/{scan.pk}/", {"note": "note-Tsr"})
    admin.put(f"/api/v1/scans/{scan.pk}/reference/")
    index._publish(Progress(), list(index.Reference.objects.all()))
    rows = np.zeros(Scan.objects.count(), atlas.ROW)
    rows["scan"] = sorted(Scan.objects.values_list("pk", flat=True))
    rows["vector"] = np.random.default_rng(0).random((len(rows), atlas.DIMENSIONS))
    atlas.save(dataset, rows)
    admin.post(f"{HEAP}exports/", {"format": "label-studio"})
    run_jobs()
    command("train", "heap", "--method", "svm")
    export, scan = Export.objects.get(), scan_named("Quillfeather.jpg")
    admin.get(f"/api/v1/exports/{export.pk}/").close()
    command("export", "heap", tmp_path / "out")
    command("backup", tmp_path / "backup.tar")
    with zipfile.ZipFile(store / export.file) as archive:
        before = {name: archive.read(name) for name in archive.namelist() if ".jpg" in name}
    derived = [path.read_bytes() for path in store.glob(f"{scan.stored.cache}.*")]
    needles = [
        *(b"Quillfeather", b"holder-Zyx", b"case-Wvu", b"note-Tsr", scan.source.sha256.encode()),
        *map(inner, [*own.values(), *derived, scan.profile.prints]),
        inner(index.load([])[0].thumbnail(scan.promoted_to_id)),
        inner(before[f"images/train/{scan.pk:08}.jpg"]),
        rows["vector"][rows["scan"] == scan.pk].tobytes(),
    ]
    assert len(derived) >= 4
    assert all(holders_of(store, needle) for needle in needles)

    [erased] = command("erase", "--file", folder / "Quillfeather.jpg")
    assert erased.items() >= {"scans": 2, "files": 2, "exports": 1, "models": 1}.items()
    assert [(copy["kind"], copy["path"]) for copy in erased["copies"]] == [
        ("export", None),
        ("export", str(tmp_path / "out")),
        ("backup", str(tmp_path / "backup.tar")),
    ]
    assert [needle for needle in needles if holders_of(store, needle)] == []
    assert command("verify")[0]["failed"] == []
    assert Scan.objects.count() == len(atlas.load(dataset)) == 8
    assert export.snapshot.entries.filter(erased=True).count() == 2
    with zipfile.ZipFile(store / Export.objects.get().file) as archive:
        after = [archive.read(name) for name in archive.namelist() if ".jpg" in name]
        assert len(after) == 8 == archive.read("manifest.csv").count(b"\n") - 1
        assert set(after) < set(before.values())

    marked = ModelVersion.objects.get()
    assert (marked.active, marked.learned_erased) == (True, True)
    run_jobs()
    assert ModelVersion.objects.get(active=True, learned_erased=False).version == 2
    assert "erased" in admin.post(f"/api/v1/models/{marked.pk}/activate/").json()["detail"]
    assert command("identify", folder / "1.jpg", "--dataset", "heap")[0]["label"] == CODES[1]


def shared_pdf(jpegs):
    """As many writers do, it lists all its pictures in one dictionary that every page uses."""
    pdf, listed = pikepdf.new(), pikepdf.Dictionary()
    resources = pdf.make_indirect(pikepdf.Dictionary(XObject=listed))
    for number, jpeg in enumerate(jpegs):
        resources.XObject[f"/I{number}"] = pdf.make_stream(
            jpeg,
            **{name: pikepdf.Name(f"/{value}") for name, value in JPEG_IN_PDF.items()},
            **{"Width": 96, "Height": 64, "BitsPerComponent": 8},
        )
        page = pdf.add_blank_page(page_size=(96, 64))
        page.Resources = resources
        page.Contents = pdf.make_stream(f"96 0 0 64 0 0 cm /I{number} Do".encode())
    pdf.docinfo["/Title"] = "Quillfeather"
    buffer = io.BytesIO()
    pdf.save(buffer)
    return buffer.getvalue()


JPEG_IN_PDF = {"Subtype": "Image", "ColorSpace": "DeviceRGB", "Filter": "DCTDecode"}


def shared_tiff(jpegs):
    first, *others = (Image.open(io.BytesIO(jpeg)).copy() for jpeg in jpegs)
    return saved(first, "TIFF", save_all=True, append_images=others, description="Quillfeather")


@pytest.mark.parametrize("write", [shared_pdf, shared_tiff])
def test_other_peoples_pages_survive_also_in_the_dataset_they_moved_to(
    admin, store, tmp_path, write
):
    jpegs = [picture(n) for n in range(3)]
    folder = write_files(tmp_path / "in", {"batch": write(jpegs)})
    command("import_scans", "heap", folder)
    first, _, last = Scan.objects.order_by("page")
    seen = {scan.pk: pixels(scan) for scan in (first, last)}
    admin.post("/api/v1/datasets/", {"name": "other"})
    Scan.objects.filter(pk=last.pk).update(note="moves")
    admin.post(f"{HEAP}scans/move/?flag=noted", {"to": "other"})
    jobs.execute(Job.objects.get(kind="move_scans").pk)
    needle = inner(jpegs[1] if write is shared_pdf else Picture(jpegs[1]).rgb(96).tobytes())
    assert len(holders_of(store, needle)) == 2

    [erased] = command("erase", "--file", folder / "batch", "--page", 2)
    assert (erased["scans"], erased["files"], erased["rewritten"]) == (1, 0, 2)
    assert command("import_scans", "heap", folder)[0]["added"] == 0
    assert holders_of(store, needle, b"Quillfeather") == []
    for scan in Scan.objects.all():
        assert (pixels(scan) == seen.pop(scan.pk)).all()
        assert (Picture(files.read(scan.source.file), 1).rgb(20) == 255).all()
    assert not seen
    assert command("verify")[0]["failed"] == []


def move_to_other(admin, file):
    admin.post("/api/v1/datasets/", {"name": "other"})
    admin.post(f"{HEAP}scans/move/?file={file}", {"to": "other"})
    jobs.execute(Job.objects.get(kind="move_scans").pk)


def test_files_that_an_erasure_made_alike_survive_each_others_move(admin, store, tmp_path):
    made = {f"{n}.tif": shared_tiff([picture(0), picture(n)]) for n in (1, 2)}
    folder = write_files(tmp_path / "in", made)
    command("import_scans", "heap", folder)
    command("erase", "--file", folder, "--page", 2)
    assert len({source.file for source in Source.objects.all()}) == 1
    move_to_other(admin, "1.tif")
    assert command("verify")[0]["failed"] == []


def test_a_moved_document_leaves_its_id_nowhere_once_it_is_erased(admin, store, tmp_path):
    write_files(tmp_path, {"a.jpg": picture(0), "l.csv": "file,label,document\na.jpg,,holder-Zyx"})
    command("import_scans", "heap", tmp_path / "a.jpg", "--labels", tmp_path / "l.csv")
    move_to_other(admin, "a.jpg")
    command("erase", "--file", tmp_path / "a.jpg")
    assert holders_of(store, b"holder-Zyx") == []


@pytest.mark.parametrize("order", [1, -1])
def test_pairing_keeps_the_documents_id_and_hints(admin, tmp_path, order):
    labels = "file,label,document,issuer,year\n0.jpg,,,QMA,\n1.jpg,,holder-Zyx,,2019"
    folder = write_files(tmp_path / "in", {f"{n}.jpg": picture(n) for n in range(2)})
    write_files(tmp_path, {"l.csv": labels})
    command("import_scans", "heap", folder, "--labels", tmp_path / "l.csv")
    one, other = [scan_named("0.jpg").pk, scan_named("1.jpg").pk][::order]
    paired = admin.put(f"/api/v1/scans/{one}/pair/", {"scan": other}).json()
    assert (paired["issuer"], paired["year"]) == ("QMA", 2019)
    assert command("erase", "--document", "holder-Zyx")[0]["scans"] == 2


def test_pairing_never_drops_an_id_that_an_erasure_may_ask_for(admin, tmp_path):
    folder = write_files(tmp_path / "in", {f"{n}.jpg": picture(n) for n in range(2)})
    write_files(tmp_path, {"l.csv": "file,label,document\n0.jpg,,A1\n1.jpg,,B2"})
    command("import_scans", "heap", folder, "--labels", tmp_path / "l.csv")
    one, other = scan_named("0.jpg").pk, scan_named("1.jpg").pk
    refused = admin.put(f"/api/v1/scans/{one}/pair/", {"scan": other})
    assert "different ids" in refused.json()["detail"]
    assert command("erase", "--document", "B2")[0]["scans"] == 1


@pytest.mark.parametrize("format", ["JPEG", "PDF"])
def test_another_holders_card_on_the_same_sheet_survives(catalog, store, tmp_path, format):
    cards = [specimens.render(design, design.sides[0], 7) for design in DESIGNS[2:4]]
    sheet = saved(Image.fromarray(specimens.on_sheet(cards, 1)[0]), format, resolution=300)
    command("import_scans", "heap", write_files(tmp_path / "in", {"sheet": sheet}))
    run_jobs()
    gone, kept = Scan.objects.order_by("pk")
    command("erase", "--scan", gone.pk)
    stored = files.read(Source.objects.get().file)
    assert (Picture(stored, box=tuple(gone.box)).rgb(96) > 245).mean() > 0.97
    Scan.objects.update(suggested_version="")
    kept.suggestions.all().delete()
    command("suggest", "heap")
    assert Scan.objects.get().suggested == kept.suggested is not None


def test_copies_go_too_but_only_where_the_caller_is_an_admin(admin, client_of, tmp_path):
    import_pictures(tmp_path, 2)
    for name in ("own", "theirs"):
        command("import_scans", name, tmp_path / "in")
    Dataset.objects.get(name="own").memberships.create(user=admin.user, role=Role.ADMIN)
    found = admin.post(f"{HEAP}erasures/preview/", {"text": "000.jpg"}).json()
    assert [scan["dataset"] for scan in found] == ["heap", "own"]
    several = admin.post(f"{HEAP}erasures/preview/", {"text": ".jpg"}).json()
    assert [scan["sure"] for scan in found + several] == [True] * 2 + [False] * 4
    theirs = Scan.objects.filter(dataset__name="theirs").first()
    assert admin.post(f"{HEAP}erasures/", {"scans": [theirs.pk]}).status_code == 400
    job = admin.post(f"{HEAP}erasures/", {"scans": [found[0]["id"]]}).json()
    jobs.execute(job["id"])
    assert admin.get(f"/api/v1/jobs/{job['id']}/").json()["result"]["scans"] == 2
    assert sorted(Scan.objects.values_list("dataset__name", flat=True)) == [
        *("heap", "own", "theirs", "theirs")
    ]
    assert pixels(theirs).any()
    [entry] = admin.get(f"{HEAP}log/?action=erase").json()["results"]
    assert (entry["person"], entry["details"]["scans"]) == ("admin", 1)


def test_what_is_ambiguous_or_unknown_erases_nothing(store, tmp_path):
    write_files(tmp_path, {"a.jpg": picture(1), "l.csv": "file,label,document\na.jpg,,7"})
    for name in ("one", "two"):
        command("import_scans", name, tmp_path / "a.jpg", "--labels", tmp_path / "l.csv")
    assert "one and two" in command("erase", "--document", "7", status=2)
    assert "No labels file" in command(
        "erase", "--document", "7", "8", "--dataset", "one", status=2
    )
    assert "No scan is from" in command("erase", "--file", tmp_path / "l.csv", status=2)
    assert len(command("erase", "--file", tmp_path / "a.jpg", "--dry-run")[0]["would_erase"]) == 2
    assert command("erase", "--document", "7", "--dataset", "one")[0]["scans"] == 1
    (tmp_path / "a.jpg").unlink()
    assert command("erase", "--file", tmp_path / "a.jpg")[0]["scans"] == 1


def test_retention_erases_old_scans_unless_there_is_a_legal_hold(admin, dataset, tmp_path):
    import_pictures(tmp_path, 2)
    old = scan_named("000.jpg")
    Source.objects.filter(scans=old).update(imported=timezone.now() - timedelta(days=31))
    assert admin.get(f"{HEAP}expired/?days=30").json() == {"scans": 1}
    admin.patch(HEAP, {"retention_days": 30, "legal_hold": True})
    admin.post("/api/v1/datasets/", {"name": "other"})
    retention.start_what_is_due()
    assert not Job.objects.filter(kind="expire").exists()
    assert command("erase", "--expired")[0]["scans"] == 0
    assert "legal hold" in command("erase", "--scan", old.pk, status=3)
    for refused in (admin.delete(HEAP), admin.post(f"{HEAP}scans/move/", {"to": "other"})):
        assert "legal hold" in refused.json()["detail"]

    admin.patch(HEAP, {"legal_hold": False})
    retention.start_what_is_due()
    jobs.execute(Job.objects.get(kind="expire").pk)
    assert Scan.objects.get() == scan_named("001.jpg")
    assert Event.objects.filter(action="retention", person="admin").count() == 2


def test_an_erasure_that_was_cut_short_is_finished_by_the_next(store, tmp_path, monkeypatch):
    import_pictures(tmp_path, 2)
    with monkeypatch.context() as patched:
        patched.setattr(erasing.uploads, "discard", lambda _: (tmp_path / "full").read_bytes())
        command("erase", "--file", tmp_path / "in/000.jpg", status=3)
    assert "unfinished" in str(command("verify", status=1)[0]["failed"])
    command("erase", "--expired")
    assert holders_of(store, inner(picture(0)), b"000.jpg") == []
    assert Erasure.objects.get().counts["scans"] == 1
    assert command("verify")[0]["checked"] == 1


def writes_caches(progress, dataset_id):
    while scans := list(Scan.objects.filter(note="doomed")):
        for _ in progress.track("Working", range(10**9)):
            files.write(f"{scans[0].stored.cache}.late", b"made from the erased scan")
    return {}


def test_a_running_job_makes_way_and_starts_again(dataset, store, tmp_path):
    import_pictures(tmp_path, 1)
    Scan.objects.update(note="doomed")
    jobs.register("endless", f"{__name__}.writes_caches")
    job = jobs.start("endless", "Endless", dataset_id=dataset.pk)
    worker = threading.Thread(target=lambda: (jobs.execute(job.pk), connection.close()))
    worker.start()
    wait_until(lambda: list(store.rglob("*.late")))
    command("erase", "--file", tmp_path / "in")
    worker.join()
    assert holders_of(store, b"made from the erased scan") == []
    jobs.execute(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempts - job.interruptions) == ("done", 1)


def test_work_waits_at_the_gate_of_its_own_dataset_alone(store):
    passed = []

    def work(dataset_id):
        with gates.working():
            gates.enter(dataset_id)
            passed.append(dataset_id)

    with gates.alone_in([1], lambda: None):
        workers = [threading.Thread(target=work, args=[pk]) for pk in (1, 2)]
        for worker in workers:
            worker.start()
            worker.join(0.2)
        workers[1].join()
        assert passed == [2]
    workers[0].join()
    assert passed == [2, 1]


def test_a_download_is_listed_only_if_its_snapshot_had_the_scan(catalog, dataset, tmp_path):
    import_pictures(tmp_path, 2, CODES[:1])
    command("export", "heap", tmp_path / "out")
    assert command("erase", "--file", tmp_path / "in/001.jpg")[0]["copies"] == []
    snapshots.delete(dataset.snapshots.get())
    assert len(command("erase", "--file", tmp_path / "in/000.jpg")[0]["copies"]) == 1


def test_the_ledger_holds_no_name_and_no_whole_hash(store, tmp_path):
    data = encode_jpeg(np.zeros((8, 8, 3), np.uint8))
    command("import_scans", "heap", write_files(tmp_path / "in", {"Quillfeather.jpg": data}))
    command("erase", "--file", tmp_path / "in")
    ledger, sha256 = settings.LEDGER.read_text(), hashlib.sha256(data).hexdigest()
    assert (sha256[:20] in ledger, sha256 in ledger, "Quill" in ledger) == (True, False, False)


def test_an_import_that_was_cut_off_does_not_bring_it_back(admin, tmp_path):
    import_pictures(tmp_path, 2)
    sent = upload(admin, {"000.jpg": picture(0)})
    job = admin.post(f"{HEAP}imports/", {"upload": sent}).json()
    Job.objects.filter(pk=job["id"]).update(attempts=1)
    command("erase", "--file", tmp_path / "in/000.jpg")
    run_jobs()
    assert Scan.objects.count() == 1
    assert "Upload the rest again" in Job.objects.get(pk=job["id"]).error
