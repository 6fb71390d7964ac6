import io

import numpy as np
import pytest
from PIL import Image

from classifier import index
from classifier.models import IndexBase
from classifier.vision import specimens
from classifier.vision.matcher import FLAT_LIMIT
from idcurate.core import files
from idcurate.core.pictures import encode_jpeg
from labeler.models import Source
from prado.models import Reference
from tests.support import CODES, DESIGNS, UNLISTED, command, photo, photo_jpeg, saved, write_files


def test_it_names_other_holders_designs_with_corners(catalog, tmp_path):
    heap = {f"{n}.jpg": photo_jpeg(design, n + 1) for n, design in enumerate([*DESIGNS, UNLISTED])}
    lines = command("identify", write_files(tmp_path, heap), "--top", "3")
    assert [line["label"] for line in lines] == [*CODES, None]
    for number, (design, line) in enumerate(zip(DESIGNS, lines, strict=False)):
        assert (line["file"], line["side"]) == (f"{tmp_path}/{number}.jpg", design.sides[0])
        assert line["candidates"][0] == {key: line[key] for key in ("label", "side", "probability")}
        assert np.abs(np.subtract(line["quad"], photo(design, number + 1).quad)).max() < 25
    assert all(1 <= len(line["candidates"]) <= 3 for line in lines)
    assert not Source.objects.exists()


def test_a_bad_file_gets_a_line_and_the_batch_goes_on(catalog, tmp_path):
    write_files(
        tmp_path, {"a.jpg": photo_jpeg(DESIGNS[0], 1)[:9000], "b.jpg": photo_jpeg(DESIGNS[0], 1)}
    )
    bad, good = command("identify", tmp_path, status=1)
    assert (bad["label"], good["label"]) == (None, CODES[0])
    assert "cut off" in bad["error"]


def test_the_api_answers_as_the_command_does(catalog, annotator, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"a.jpg": photo_jpeg(DESIGNS[1], 2)}))
    with (tmp_path / "a.jpg").open("rb") as file:
        assert [annotator.post("/api/v1/identify/", {"file": file}).json()] == command(
            "identify", "a.jpg"
        )
    refused = annotator.post("/api/v1/identify/", {"file": io.BytesIO(b"?")})
    assert (refused.status_code, "not a picture" in refused.json()["detail"]) == (400, True)


def test_it_stops_without_a_catalog_or_a_model(dataset, catalog_folder):
    assert "catalog is empty" in command("identify", catalog_folder, status=3)
    command("import_catalog", catalog_folder)
    asked = ["identify", catalog_folder, "--method", "cnn", "--dataset", "heap"]
    assert "no trained cnn" in command(*asked, status=3)


def test_a_large_catalog_gets_a_base_that_follows_changes_and_heals(
    store, catalog_folder, tmp_path
):
    def label():
        return command("identify", tmp_path / "a.jpg")[0]["label"]

    others = {
        f"filler/{n}.jpg": encode_jpeg(specimens.not_a_document(n % 8)[n:, n:][::2, ::2])
        for n in range(FLAT_LIMIT + 1)
    }
    write_files(tmp_path, {**others, "a.jpg": photo_jpeg(DESIGNS[0], 1)})
    command("import_catalog", tmp_path / "filler")
    first = IndexBase.objects.get()
    assert label() is None

    command("import_catalog", catalog_folder)
    assert (label(), IndexBase.objects.get()) == (CODES[0], first)

    files.delete_folder(first.folder)
    with pytest.raises(Exception, match="being built"):
        index.load(Reference.objects.values_list("pk", flat=True))
    assert (label(), IndexBase.objects.count()) == (CODES[0], 2)

    Reference.objects.filter(design__code=CODES[0]).delete()
    assert (label(), IndexBase.objects.count()) == (None, 2)


def test_the_api_answers_for_the_page_that_was_asked_for(catalog, annotator):
    first, second = (Image.fromarray(photo(design, 1).pixels) for design in DESIGNS[:2])
    pages = saved(first, "TIFF", save_all=True, append_images=[second])

    def ask(page):
        return annotator.post("/api/v1/identify/", {"file": io.BytesIO(pages), "page": page}).json()

    assert (ask(2)["label"], ask(2)["page"]) == (CODES[1], 2)
    assert ask(3) == {"detail": "There is no page 3: it has 2."}
