import gc
import weakref
from functools import partial

import pytest
from django.utils import timezone

from classifier import index
from classifier.methods import matcher
from classifier.methods.base import Question
from classifier.models import IndexBase
from classifier.vision import specimens
from idcurate.core.models import Job
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress
from labeler.models import Scan, Suggestion
from prado.models import Design, Reference
from tests.support import CODES, DESIGNS, UNLISTED, command, photo_jpeg, write_files


def question(design, **options):
    return Question(lambda: Picture(photo_jpeg(design, 1)), **options)


def test_a_picture_is_checked_against_a_few_references_alone(catalog):
    references = Reference.objects.filter(design__code=CODES[0])
    method = matcher.among(references)
    own, other = (method.answer(question(design)) for design in DESIGNS[:2])
    assert own["known"]
    assert not other["known"]
    named = {guess["design"] for answer in (own, other) for guess in answer["candidates"]}
    assert named == {references[0].design_id}


def test_after_a_catalog_change_scans_are_matched_without_their_pixels(
    catalog, store, tmp_path, monkeypatch
):
    shown = [DESIGNS[0], UNLISTED]
    write_files(tmp_path, {f"{n}.jpg": photo_jpeg(design, 1) for n, design in enumerate(shown)})
    command("import_scans", "heap", tmp_path)
    command("suggest", "heap")
    before = list(Suggestion.objects.order_by("scan").values_list("answer", flat=True))
    for scan in Scan.objects.all():
        assert (store / f"{scan.stored.cache}.matcher").stat().st_size < 200_000

    Design.objects.filter(code=CODES[1]).update(year=1999, updated=timezone.now())
    monkeypatch.setattr(Picture, "gray", lambda *_: pytest.fail("A scan was decoded."))
    assert command("suggest", "heap")[0]["suggested"] == 2
    assert list(Suggestion.objects.order_by("scan").values_list("answer", flat=True)) == before


def test_what_was_cached_of_a_sheet_is_not_used_for_its_part(catalog):
    cards = [specimens.render(design, design.sides[0], 1) for design in DESIGNS[:2]]
    pixels, _ = specimens.on_sheet(cards, 1)
    method, data, (height, width, _) = matcher.load(None), encode_jpeg(pixels), pixels.shape
    for box in None, (0, height // 2, width, height):
        cached, fresh = (
            method.answer(Question(partial(Picture, data, 0, box), cache=cache))
            for cache in ("shared", f"own {box}")
        )
        assert cached == fresh


def test_a_process_holds_one_copy_of_the_index(catalog, dataset, monkeypatch):
    monkeypatch.setattr(index, "FLAT_LIMIT", 0)
    index.update(Progress())
    first = weakref.ref(matcher.load(None)._index[0])
    assert matcher.load(dataset)._index[0] is first()

    IndexBase.objects.update(features_version="older")
    index.update(Progress())
    assert matcher.load(None)._index[0] is not first()
    gc.collect()
    assert first() is None


def test_requests_are_answered_while_an_outgrown_base_is_replaced(catalog, monkeypatch):
    monkeypatch.setattr(index, "FLAT_LIMIT", 0)
    index.update(Progress())
    old = Reference.objects.filter(design__code=CODES[0]).first()
    added = Reference.objects.create(
        origin=Design.objects.create(code="new"), sha256=old.sha256, file=old.file
    )
    answer = matcher.load(None).answer(question(DESIGNS[0]))
    assert added.pk in {guess["reference"] for guess in answer["candidates"][:2]}
    assert Job.objects.filter(kind="update_index", state=Job.State.QUEUED).exists()
