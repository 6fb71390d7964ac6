import hashlib
import io
import json
import zipfile

import pytest

from prado import editing
from prado.archive_format import FORMAT, MANIFEST
from prado.models import Design, Reference
from tests.prado.support import archived, reasons, scrape, whole_catalog
from tests.support import command, picture, write_files, zipped

pytestmark = pytest.mark.usefixtures("index_updates")

MEMBER = f"pictures/{hashlib.sha256(picture(1)).hexdigest()}"


def empty_the_catalog():
    Design.objects.update(merged_into=None)
    Design.objects.all().delete()


def bring(folder, manifest, status=1, files=None):
    text = manifest if isinstance(manifest, str) else json.dumps(manifest)
    write_files(folder, {"a.zip": zipped({MANIFEST: text, **(files or {MEMBER: picture(1)})})})
    return command("import_catalog", folder / "a.zip", status=status)[0]


def test_a_round_trip_gives_the_same_catalog(store, site, tmp_path):
    scrape(site, "--issuer", "QMA", "--issuer", "QMB")
    own = {"Café pass_recto.jpg": picture(1), "QMZ-AO-01001_5_thumb.jpg": picture(2)}
    command("import_catalog", write_files(tmp_path / "own", own))
    first, second, third, fourth = Design.objects.order_by("pk")[:4]
    editing.merge(second, first)
    editing.merge(first, third)
    editing.set_aside(fourth.references.first())
    Design.objects.filter(pk=third.pk).update(retired=True, withdrawn=True)
    before, file = whole_catalog(), tmp_path / "catalog.zip"
    [written] = command("export_catalog", file)
    assert (written["designs"], written["references"]) == (6, 9)
    assert "exists already" in command("export_catalog", file, status=2)

    empty_the_catalog()
    counts = {"added": 6, "changed": 0, "unchanged": 0, "failed": []}
    assert command("import_catalog", file) == [counts]
    assert whole_catalog() == before
    assert Design.objects.get(code=third.code).references.count() == 6
    assert command("import_catalog", file) == [{**counts, "added": 0, "unchanged": 6}]


def test_private_references_stay_behind(store, tmp_path):
    command("import_catalog", write_files(tmp_path, {"a.jpg": picture(1), "b.jpg": picture(2)}))
    Reference.objects.filter(design__code="b").update(private_to=1)
    assert zipfile.ZipFile(io.BytesIO(archived())).namelist() == [MANIFEST, MEMBER]
    assert whole_catalog()["b"]["references"] == []


def test_it_overrules_nothing_that_was_decided_here(store, tmp_path):
    command("import_catalog", write_files(tmp_path / "own", {"a.jpg": picture(1)}))
    editing.set_aside(Reference.objects.get())
    theirs = {"code": "a", "retired": True, "merged_into": "b", "references": [{"file": MEMBER}]}
    bring(tmp_path, {"format": FORMAT, "designs": [theirs, {"code": "b"}]}, status=0)
    design = Design.objects.get(code="a")
    assert (design.retired, design.merged_into, Reference.objects.count()) == (False, None, 0)


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        ({"format": FORMAT + 1}, "Upgrade idcurate"),
        ({"format": FORMAT, "designs": 3}, "not the manifest"),
        ([], "not the manifest"),
        ("[" * 100_000, "not readable JSON"),
    ],
    ids=["newer", "no list", "no object", "deep"],
)
def test_an_archive_that_cannot_be_read_is_refused_whole(store, tmp_path, manifest, reason):
    [given] = reasons(bring(tmp_path, manifest, files={"elsewhere/a.jpg": picture(1)}))
    assert reason in given
    assert not Design.objects.exists()


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (7, "Design 1"),
        (None, "Design 1"),
        ({"code": "../up"}, "cannot be a code"),
        ({"code": "noprado"}, "cannot be a code"),
        ({"code": "a", "title": "x" * 501}, "title"),
        ({"code": "a", "title": "\ud800"}, "title"),
        ({"code": "a", "year": 10**30}, "year"),
        ({"code": "a", "details": [{"heading": "", "fields": [["alone"]]}]}, "details"),
        ({"code": "a", "references": [{"file": "../secret_key"}]}, "file"),
        ({"code": "a", "references": [{"file": MEMBER, "side": "top"}]}, "side"),
        ({"code": "a", "references": [{"file": f"pictures/{'0' * 64}"}]}, "not in the archive"),
        ({"code": "a", "references": [{"file": f"pictures/{'1' * 64}"}]}, "does not match"),
        ({"code": "a", "references": [{"file": f"pictures/{'2' * 64}"}]}, "not a picture"),
        ({"code": "a", "merged_into": "A"}, "circle"),
        ({"code": "a", "merged_into": "absent"}, "lacks absent"),
    ],
)
def test_a_bad_entry_is_reported_and_the_rest_imported(store, tmp_path, entry, reason):
    good = {"code": "good", "references": [{"file": MEMBER, "private_to": 3}] * 2}
    files = {MEMBER: picture(1), f"pictures/{'1' * 64}": picture(2), f"pictures/{'2' * 64}": b"?"}
    [given] = reasons(bring(tmp_path, {"format": FORMAT, "designs": [entry, good]}, files=files))
    assert reason in given
    assert list(Reference.objects.values_list("design__code", "private_to")) == [("good", None)]
