"""From a data folder to PostgreSQL and a bucket, and by a backup back again."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from benchmarks.product import Api, Product
from idcurate.core.places import place
from labeler.erasure import ledger
from tests.support import CODES, DESIGNS, photo_jpeg, write_files

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]  # it names its own databases


def rows(path):
    """As values, since the two databases spell JSON differently."""
    with closing(sqlite3.connect(path)) as opened:
        columns = "id, source_id, label_id, state, lot, probability, metadata ->> 'case', is_gold"
        queries = [
            f"SELECT {columns}, found_quad ->> '$[2][0]' FROM labeler_scan",
            *(f"SELECT * FROM labeler_{name}" for name in ("label", "source", "sourcename")),
            "SELECT * FROM knox_authtoken",
            "SELECT seq FROM sqlite_sequence WHERE name = 'labeler_scan'",
        ]
        return [opened.execute(query).fetchall() for query in queries]


def test_there_and_back_again(tmp_path, empty_home, catalog_folder, postgresql, s3):
    home = shutil.copytree(empty_home, tmp_path / "home")
    servers = {"DATABASE_URL": postgresql.new_database(), "IDCURATE_STORE": s3.new_prefix()}
    local, moved = Product(home), Product(home, **servers)
    photos = {f"Zoë {n}.jpg": photo_jpeg(DESIGNS[n], 1) for n in range(3)}
    table = "file,label,case\n" + "".join(f"Zoë {n}.jpg,{CODES[n]},00{n}\n" for n in range(3))
    write_files(tmp_path, {**{f"in/{name}": data for name, data in photos.items()}, "l.csv": table})
    local.run("import_catalog", catalog_folder)
    local.run("import_scans", "heap", tmp_path / "in", "--labels", tmp_path / "l.csv")
    local.run("suggest", "heap")
    local.run("erase", "--file", tmp_path / "in/Zoë 2.jpg")  # whose id must not be given again
    with local.serving("--no-workers") as server:
        Api(local, server["address"])
        assert "Stop idcurate first" in moved.refusal("move")[1]
    before, key = rows(home / "idcurate.sqlite3"), (home / "secret_key").read_bytes()

    assert "idcurate move" in moved.refusal("verify")[1]
    [counts] = moved.run("move").lines
    assert counts.items() >= {"scans": 2, "labels": 2, "orphaned": 0, "failed": []}.items()
    assert counts["copied"] > counts["checked"] > 2
    assert not {"files", "idcurate.sqlite3", "secret_key"} & {path.name for path in home.iterdir()}
    assert (place(servers["IDCURATE_STORE"]) / "secret_key").read_bytes() == key
    assert local.refusal("verify")[0] == 3
    forgetful = Product(tmp_path / "forgetful", DATABASE_URL=servers["DATABASE_URL"])
    assert "Set IDCURATE_STORE" in forgetful.refusal("worker")[1]
    rowless = Product(tmp_path / "rowless", IDCURATE_STORE=servers["IDCURATE_STORE"])
    assert "Set DATABASE_URL" in rowless.refusal("verify", "--tidy")[1]
    second = Product(shutil.copytree(empty_home, tmp_path / "second"), **servers)
    assert "is in use" in second.refusal("move")[1]

    other = Product(tmp_path / "other", **servers)
    other.run("backup", tmp_path / "b.tar")
    back = shutil.copytree(empty_home, tmp_path / "back")
    Product(back).run("restore", tmp_path / "b.tar")
    assert rows(back / "idcurate.sqlite3") == before

    [erased] = other.run("erase", "--file", tmp_path / "in/Zoë 1.jpg").lines
    assert str(home / "moved") in [copy["path"] for copy in erased["copies"]]
    assert len(ledger.read(home / "erasures.jsonl")) == 2  # where earlier backups look
    anew = {"DATABASE_URL": postgresql.new_database(), "IDCURATE_STORE": s3.new_prefix()}
    restored = Product(tmp_path / "anew", **anew)
    [counts] = restored.run("restore", tmp_path / "b.tar").lines
    assert (counts["scans"], counts["erasures"]) == (1, 1)
    assert restored.run("verify").lines[0]["failed"] == []


@pytest.mark.parametrize(
    ("name", "value", "status", "words"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/ids", 2, "postgresql://"),
        ("DATABASE_URL", "postgresql://me:hunter2/#@127.0.0.1/ids", 2, "percent-encoded"),
        ("DATABASE_URL", "postgresql://me:hunter2@%2Fno%2Fsuch%2Ffolder/ids", 3, "the database"),
        ("IDCURATE_STORE", "bucket/prefix", 2, "s3://"),
        ("REDIS_URL", "localhost:6379", 2, "redis://"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value, status, words):
    ended, message = Product(tmp_path, **{name: value}).refusal("verify")
    assert (ended, words in message) == (status, True)
    assert "hunter2" not in message and "Traceback" not in message
