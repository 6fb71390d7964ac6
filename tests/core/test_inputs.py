import io
import os
import tarfile

from idcurate.core import inputs
from idcurate.core.inputs import Batch
from tests.support import write_files, zipped


def walk(path):
    return {f.name.removeprefix(f"{path}/"): f.problem or f.data for f in Batch.of_paths([path])}


def test_it_opens_archives_inside_folders_and_archives(tmp_path):
    inner = zipped({"a/1.jpg": b"one", "b\\1.jpg": b"two", "护照.jpg": b"three"})
    with tarfile.open(tmp_path / "outer.tgz", "w:gz") as archive:
        entry = tarfile.TarInfo("inner.zip")
        entry.size = len(inner)
        archive.addfile(entry, io.BytesIO(inner))
    assert walk(tmp_path) == {
        "outer.tgz/inner.zip/a/1.jpg": b"one",
        "outer.tgz/inner.zip/b/1.jpg": b"two",
        "outer.tgz/inner.zip/护照.jpg": b"three",
    }


def test_a_damaged_archive_does_not_stop_the_batch(tmp_path):
    found = walk(write_files(tmp_path, {"a.zip": zipped({"1.jpg": b"one"})[:-30], "b.jpg": b"two"}))
    assert "cut off" in found["a.zip"]
    assert found["b.jpg"] == b"two"


def test_links_in_a_tar_are_not_followed(tmp_path):
    with tarfile.open(tmp_path / "links.tar", "w") as archive:
        link = tarfile.TarInfo("link.jpg")
        link.type, link.linkname = tarfile.SYMTYPE, "../elsewhere"
        archive.addfile(link)
    assert "link" in walk(tmp_path)["links.tar/link.jpg"]


def test_a_folder_that_links_to_itself_is_walked_once(tmp_path):
    (write_files(tmp_path, {"a.jpg": b"one"}) / "again").symlink_to(tmp_path)
    assert walk(tmp_path) == {"a.jpg": b"one"}


def test_a_name_that_is_not_utf8_can_still_be_stored(tmp_path):
    assert walk(write_files(tmp_path, {os.fsdecode(b"caf\xe9.jpg"): b"one"})) == {
        "caf\ufffd.jpg": b"one"
    }


def test_nesting_has_a_limit(tmp_path):
    data = b"deep"
    for _ in range(inputs.MAX_NESTING + 1):
        data = zipped({"z.zip": data})
    [problem] = walk(write_files(tmp_path, {"z.zip": data})).values()
    assert "nested" in problem


def test_sizes_have_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILE_BYTES", 2**20)
    found = walk(
        write_files(tmp_path, {"big": bytes(3 * 2**20), "bomb": zipped({"a": bytes(2**24)})})
    )
    assert "larger than" in found["big"]
    assert "times its size" in found["bomb"]
