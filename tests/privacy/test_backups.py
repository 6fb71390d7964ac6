import io
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest
from django.conf import settings

from benchmarks.product import Product
from idcurate.core import database
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from labeler.erasure import ledger
from labeler.models import Export, Scan, Source
from labeler.safekeeping import backups
from tests.support import CODES, command, import_pictures, picture, run_jobs, write_files

pytestmark = pytest.mark.django_db(transaction=True)
TABLES = ["labeler_label", "labeler_scan", "labeler_sourcename", "prado_reference", "core_user"]


def rows(path):
    with closing(sqlite3.connect(path)) as opened:
        return {table: opened.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}


def test_a_restore_gives_the_same_back_less_what_was_erased_since(
    catalog, admin, store, tmp_path, empty_home
):
    import_pictures(tmp_path, 3, CODES[:3])
    command("import_scans", "short-lived", write_files(tmp_path / "x", {"9.jpg": picture(9)}))
    admin.put(f"/api/v1/scans/{Scan.objects.first().pk}/label/", {"label": CODES[1]})
    with database.upkeep().copied_to(Progress(), tmp_path / "before"):
        backup, before = tmp_path / "b.tar", rows(tmp_path / "before")
    assert (len(before["labeler_label"]), len(before["labeler_scan"])) == (4, 4)
    assert command("backup", backup)[0].items() >= {"scans": 4, "labels": 4}.items()
    assert "exists already" in command("backup", backup, status=2)

    same = shutil.copytree(empty_home, tmp_path / "same")
    (tmp_path / "cut.tar").write_bytes(backup.read_bytes()[:-20_000])
    status, message = Product(same).refusal("restore", tmp_path / "cut.tar")
    assert (status, "cut off" in message) == (2, True)
    assert Product(same).run("restore", backup).lines[0]["erasures"] == 0
    assert rows(same / "idcurate.sqlite3") == before
    assert (same / "secret_key").read_text() == settings.SECRET_KEY
    for name in Source.objects.values_list("file", flat=True):
        assert (same / "files" / name).read_bytes() == (store / name).read_bytes()

    command("erase", "--file", tmp_path / "in/001.jpg")
    Scan.objects.get(dataset__name="short-lived").dataset.memberships.create(
        user=admin.user, role="admin"
    )
    admin.delete("/api/v1/datasets/short-lived/")
    run_jobs()
    assert "in use" in command("restore", backup, status=2)
    later = shutil.copytree(empty_home, tmp_path / "later")
    (later / "restoring").touch()
    assert Product(later).refusal("verify")[0] == 3
    restored = Product(later).run("restore", backup).lines[0]
    assert restored.items() >= {"erasures": 2, "scans": 2, "datasets": 1}.items()
    left = b"".join(path.read_bytes() for path in later.rglob("*") if path.is_file())
    assert [picture(n) in left for n in (0, 1, 9)] == [True, False, False]
    assert b"001.jpg" not in left
    assert Product(later).run("verify").lines[0]["failed"] == []


def test_a_backup_is_consistent_while_files_come_and_go(catalog, admin, tmp_path):
    import_pictures(tmp_path, 3, CODES[:1] * 3)
    admin.post("/api/v1/datasets/heap/exports/")
    run_jobs()
    late = iter(range(3, 6))

    class Busy(Progress):
        """Before each step, someone imports a scan and replaces the export."""

        def update(self, step, done, total):
            if done == 0 and (number := next(late, None)):
                folder = write_files(tmp_path / str(number), {"late.jpg": picture(number)})
                command("import_scans", "heap", folder)
                admin.delete(f"/api/v1/exports/{Export.objects.get().pk}/")
                admin.post("/api/v1/datasets/heap/exports/")
                run_jobs()

    assert backups.back_up(Busy(), tmp_path / "b.tar")["failed"] == []
    with tarfile.open(tmp_path / "b.tar") as tar:
        listed = json.load(tar.extractfile("backup.json"))["sha256"]
        (tmp_path / "copy").write_bytes(tar.extractfile("idcurate.sqlite3").read())
    with closing(sqlite3.connect(tmp_path / "copy")) as copy:
        query = "SELECT file FROM labeler_source UNION SELECT file FROM labeler_export"
        needed = {f"files/{name}" for [name] in copy.execute(query)}
    assert len(needed) == 7
    assert needed == {name for name in listed if name.startswith("files/datasets/")}


@pytest.mark.parametrize("name", ["files/../outside", "/outside", "../outside", "files//outside"])
def test_no_member_of_a_backup_lands_outside_the_store(store, tmp_path, name):
    with tarfile.open(tmp_path / "b.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo(name), io.BytesIO())
    assert "not a backup" in command("restore", tmp_path / "b.tar", status=2)
    assert not list(store.parent.glob("outside"))


def test_verify_finds_missing_changed_and_orphaned_files(dataset, store, tmp_path):
    import_pictures(tmp_path, 3)
    missing, changed, _ = (store / source.file for source in Source.objects.order_by("pk"))
    missing.unlink()
    changed.write_bytes(picture(7))
    write_files(store, {f"{dataset.folder}/sources/00/00": b"left by a killed import"})
    [found] = command("verify", status=1)
    assert [found[key] for key in ("checked", "missing", "changed", "orphaned")] == [3, 1, 1, 1]
    assert "import " + str(tmp_path / "in/000.jpg") in found["failed"][0]["reason"]
    assert len(command("backup", tmp_path / "b.tar", status=1)[0]["failed"]) == 2

    changed.unlink()
    command("import_scans", "heap", tmp_path / "in")
    assert command("verify", "--tidy")[0]["failed"] == []


def test_a_ledger_survives_a_cut_line_and_windows_and_refuses_other_files(store, tmp_path):
    import_pictures(tmp_path, 2)
    command("erase", "--file", tmp_path / "in/000.jpg")
    whole = settings.LEDGER.read_text()
    settings.LEDGER.write_text(whole + whole[:-9])
    command("erase", "--file", tmp_path / "in/001.jpg")
    copy = tmp_path / "copy"
    copy.write_text(settings.LEDGER.read_text().strip(), "utf-8-sig", newline="\r\n")
    assert len(ledger.read(copy)) == 2
    with pytest.raises(UsageError, match="cannot be read as a ledger"):
        ledger.read(tmp_path / "labels.csv")
