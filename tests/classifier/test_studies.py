import csv
import io
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.methods.learning import Example
from classifier.methods.papers import learning, subjects
from classifier.methods.papers.learning import PaperLearner
from classifier.models import ModelVersion
from classifier.models.studies import Study
from classifier.studies import aberrations, bench, comparing
from classifier.studies.folds import Case, k_folds, thinned
from classifier.vision import specimens
from classifier.vision.papers import descriptors, encodings
from idcurate.core import files, hooks
from idcurate.core.geometry import whole
from idcurate.core.models import Job, Role
from idcurate.core.pictures import encode_jpeg
from labeler import promotion
from labeler.models import Dataset, Link, Scan, Suggestion
from prado import editing
from prado.models import Design
from tests.support import CODES, DESIGNS, UNLISTED, command, picture, run_jobs, write_files

STUDIES = "/api/v1/datasets/heap/studies/"


def flat(design, holder):
    return encode_jpeg(specimens.render(design, design.sides[0], holder)[::2, ::2].copy())


def add_scans(folder, files, dataset="heap"):
    command("import_scans", dataset, write_files(folder, files), "--labels-from-folders")


@pytest.fixture
def heap(catalog, dataset, tmp_path, monkeypatch, without_forks):
    """Four holders of each of two designs."""
    monkeypatch.setattr(encodings.Encoding, "sample_size", 2000)
    monkeypatch.setattr(learning, "MADE_UP_PHOTOS", 0)
    monkeypatch.setattr(descriptors, "DETECTED_SIDE", 300)
    scans = {f"{DESIGNS[n % 2].code}/{n}.jpg": flat(DESIGNS[n % 2], n + 1) for n in range(8)}
    add_scans(tmp_path / "heap", scans)
    return list(dataset.scans.order_by("pk"))


@pytest.fixture
def trainings(monkeypatch):
    """The ids of the scans that each fit was given."""
    seen, fit = [], PaperLearner.fit

    def watched(self, progress, model, training, validation, seed):
        seen.append({each.scan for each in [*training, *validation]})
        fit(self, progress, model, training, validation, seed)

    monkeypatch.setattr(PaperLearner, "fit", watched)
    return seen


def table(client, study, name):
    text = client.get(f"/api/v1/studies/{study}/csv/", {"table": name}).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 9)), min_size=1), st.integers(2, 5))
def test_folds_test_each_scan_once_and_never_part_a_group(scans, count):
    cases = [Case(Example(n, None, None, d, ""), None, group) for n, (d, group) in enumerate(scans)]
    folds = k_folds(cases, count, seed=1)
    assert len(folds) == min(count, len({case.group for case in cases}))
    assert Counter(case for fold in folds for case in fold.test) == Counter(cases)
    for training, test in folds:
        assert test
        assert Counter(training + test) == Counter(cases)
        assert not {case.group for case in training} & {case.group for case in test}
    assert set(thinned(cases, 1, seed=1)) <= set(thinned(cases, 2, seed=1))
    assert len(thinned(cases, 1, seed=1)) == len({design for design, _ in scans})


def test_linked_scans_share_a_fold_and_descriptors_are_extracted_once(
    heap, trainings, monkeypatch, store
):
    def link(*_):
        Link.objects.create(earlier=heap[0], later=heap[1], kind=Link.Kind.DUPLICATE)

    def noted(name, version, compute):
        return cached(name, version, lambda: extracted.update([name]) or compute())

    cached, extracted = files.cached, Counter()
    monkeypatch.setattr(hooks, "before_snapshot", [link])
    monkeypatch.setattr(subjects.files, "cached", noted)
    lines = command(
        "evaluate", "heap", "--method", "vlad-16", "--method", "FISHER-16", "--folds", 2
    )
    assert [(line["method"], line["top1"]) for line in lines] == [("vlad-16", 1), ("fisher-16", 1)]
    assert len(trainings) == 4
    assert trainings[0] ^ trainings[1] == {scan.pk for scan in heap}
    assert all((heap[0].pk in each) == (heap[1].pk in each) for each in trainings)
    assert [extracted[f"{scan.stored.cache}.detected_sift"] for scan in heap] == [1] * 8
    assert not list(store.rglob("model.npz"))
    assert not Suggestion.objects.exists()


def test_a_promoted_scan_answers_for_others_and_never_for_itself(catalog, dataset, tmp_path):
    def promoted(scan):
        scan.corners = whole((scan.width, scan.height))
        promotion.promote(scan)
        return Scan.objects.get(pk=scan.pk).promoted_to

    def accuracies():
        lines = command("evaluate", "heap", "--method", "matcher,akaze", "--folds", 2)
        return [line["accuracy"] for line in lines]

    Design.objects.create(code="own")
    add_scans(tmp_path / "first", {"own/1.jpg": flat(UNLISTED, 1)})
    reference = promoted(Scan.objects.get())
    assert accuracies() == [0, 0]
    add_scans(tmp_path / "second", {"own/2.jpg": flat(UNLISTED, 2)})
    assert accuracies() == [0.5, 0.5]
    editing.share(reference)
    assert accuracies() == [1, 1]
    assert Study.objects.order_by("pk").last().scope["scans"] == 1


def test_a_study_across_datasets_skips_copies_and_needs_an_admin_of_both(
    heap, admin, client_of, trainings, tmp_path
):
    copy = files.read(heap[0].source.file)
    other = {f"{heap[0].design.code}/a.jpg": copy, f"{CODES[1]}/b.jpg": flat(DESIGNS[1], 30)}
    other[f"{heap[1].design.code}/c.jpg"] = encode_jpeg(heap[1].stored.picture().rgb(400), 60)
    add_scans(tmp_path / "other", other, "other")
    asked = {"methods": ["vlad-16"], "tested_on": "other"}
    assert admin.post(STUDIES, asked, format="json").status_code == 404
    Dataset.objects.get(name="other").memberships.create(user=admin.user, role=Role.ADMIN)
    study = admin.post(STUDIES, asked, format="json").json()
    run_jobs()
    assert trainings == [{scan.pk for scan in heap[2:]}]
    assert admin.get(f"/api/v1/studies/{study['id']}/").json()["scope"]["scans"] == 3

    colleague = client_of(Role.ADMIN, "colleague", is_staff=True)
    assert colleague.get(STUDIES).json()["results"] == []
    for url in (study["page"], f"/api/v1/studies/{study['id']}/html/"):
        assert (admin.get(url).status_code, colleague.get(url).status_code) == (200, 404)
    assert b"tested on other" not in colleague.get("/admin/classifier/study/").content


def test_figures_and_downloads_with_a_wrong_label_and_a_lost_file(
    heap, admin, trainings, tmp_path, monkeypatch
):
    monkeypatch.setattr(comparing, "TIMED_SCANS", 1)
    code = "=1+<b>"
    Scan.objects.filter(pk=heap[0].pk).update(design=Design.objects.create(code=code))
    files.local_path(heap[-1].source.file).unlink()
    options = ("--method", "matcher,svm", "--folds", 2, "--sizes", 1, "--html", tmp_path / "r.html")
    line, _ = command("evaluate", "heap", *options, status=1)
    assert [each["file"] for each in line["failed"]] == [heap[-1].source.name]
    assert (line["accuracy"], line["class_accuracy"]) == pytest.approx((6 / 7, 2 / 3), abs=1e-5)
    assert line["accuracy_interval"][0] < 0.6
    assert max(map(len, trainings[2:])) <= 3 < max(map(len, trainings[:2]))

    assert float(table(admin, line["study"], "results")[0]["map"]) == line["map"]
    mistake = {"method": "matcher", "label": f"'{code}", "answer": heap[0].design.code}
    assert {**mistake, "scans": "1"} in table(admin, line["study"], "confusion")
    assert [row["method"] for row in table(admin, line["study"], "sizes")] == ["svm"]
    html = (tmp_path / "r.html").read_text()
    assert html == admin.get(f"/api/v1/studies/{line['study']}/html/").content.decode()
    assert "=1+&lt;b&gt;" in html
    assert not any(text in html for text in (code, "/static/", "/api/", heap[1].source.name))


def test_the_aberration_study(catalog, admin, store, monkeypatch):
    faults = {fault for fault, _ in aberrations.CONDITIONS}
    assert faults == {"none", *specimens.FAULTS}
    conditions = [("none", 0.0), ("blur", 1.0), ("blur", 30.0)]
    monkeypatch.setattr(aberrations, "CONDITIONS", conditions)
    asked = {"kind": "aberrations", "methods": ["akaze", "matcher", "svm"], "sample": 2}
    url = f"/api/v1/studies/{admin.post(STUDIES, asked, format='json').json()['id']}/"
    run_jobs()
    study = admin.get(url).json()
    for row in study["rows"][:2]:
        clean, _, hopeless = row["conditions"]
        assert (clean["accuracy"], hopeless["accuracy"]) == (1, 0)
        assert clean["top1"] == 1 and row["top1"] >= row["accuracy"] > 0
        assert [matches[0][0] for matches in clean["matches"]] == study["scope"]["references"]
        assert row["extraction_ms"] > 0 and 0.3 < row["spread"] <= 1
    sharp, blurred, _ = (each["keypoints"] for each in study["rows"][0]["conditions"])
    assert sharp > blurred > 0
    assert len(table(admin, study["id"], "results")) == 9
    assert [bool(row["keypoints"]) for row in table(admin, study["id"], "speed")] == [1, 1, 0]
    assert {row["rank"] for row in table(admin, study["id"], "matches")} == {"1", "2", "3"}
    assert admin.get(f"{url}html/").content.count(b"data:image/jpeg") == 4
    assert admin.get(f"{url}keypoints/?method=akaze&fault=blur")["Content-Type"] == "image/jpeg"
    assert admin.get(f"{url}keypoints/?method=svm").status_code == 404
    assert admin.get(f"{url}keypoints/?method=../x").status_code == 400
    assert admin.delete(url).status_code == 204
    assert not list(store.rglob("akaze-*.jpg"))


def test_a_method_that_cannot_run_is_reported_and_the_others_go_on(
    heap, settings, monkeypatch, tmp_path
):
    settings.PAPER_WEIGHTS = str(tmp_path)
    monkeypatch.setattr(bench, "MOST_PAIRS", 5)
    vgg, orb, matcher = command("evaluate", "heap", "--method", "vgg19-fc6,orb,matcher", status=1)
    assert ("no weights" in vgg["error"], "pairs" in orb["error"]) == (True, True)
    assert (vgg["accuracy"], matcher["accuracy"]) == (None, 1)
    assert "no weights" in command("evaluate", "heap", "--method", "vgg19-fc6", status=3)


def test_bad_requests_say_what_is_wrong(dataset, admin, catalog_folder, tmp_path):
    assert "catalog is empty" in command("evaluate", "heap", status=3)
    command("import_catalog", catalog_folder)
    command("import_scans", "heap", write_files(tmp_path, {"a.jpg": picture(1)}))
    assert "no checked labels" in command("evaluate", "heap", status=3)
    for words, options in {
        "no method 'surf'": ("--method", "surf"),
        "folds is from 2": ("--folds", 1),
        "whole numbers": ("--sizes", "1,x"),
        "another dataset": ("--test-on", "heap"),
        "from 1 to 40": ("--aberrations", "--sample", 41),
        "a new file": ("--html", tmp_path / "a.jpg"),
    }.items():
        assert words in command("evaluate", "heap", *options, status=2)
    assert admin.post(STUDIES, {"kind": "other"}).status_code == 400
    assert admin.post(STUDIES, {}).status_code == 409
    assert not Study.objects.exists()


def test_the_admin_trains_a_method_and_stores_its_answers(heap, admin, client_of):
    url = "/admin/classifier/study/add/"
    sent = {"dataset": heap[0].dataset_id, "task": "apply", "methods": ["vlad-16"]}
    assert client_of(None, is_staff=True).post(url, sent).status_code == 200
    assert not Job.objects.filter(kind="apply_method").exists()
    assert admin.post(url, sent).status_code == 302
    assert admin.post(url, {**sent, "task": "methods", "methods": ["matcher"]}).status_code == 302
    run_jobs()
    stored = Suggestion.objects.filter(method="vlad-16").order_by("scan")
    assert [each.named for each in stored] == [scan.design_id for scan in heap]
    assert Study.objects.get().complete

    ModelVersion.objects.update(preprocessing="papers-0")
    assert "Train it again" in command("suggest", "heap", "--method", "vlad-16", status=3)


def test_training_keeps_within_its_limits(heap, monkeypatch):
    monkeypatch.setattr(learning, "WHOLE_CATALOG_UP_TO", 3)
    monkeypatch.setattr(learning, "MOST_VECTORS", 4)
    command("train", "heap", "--method", "svm")
    assert {design for design, _ in ModelVersion.objects.get().classes} == {
        scan.design_id for scan in heap
    }
    monkeypatch.setattr(learning, "MOST_DESIGNS", 1)
    assert "at most 1 designs" in command("train", "heap", "--method", "svm", status=3)


def test_the_issuer_filter_keeps_pairwise_matching_to_its_references(catalog, tmp_path):
    write_files(tmp_path, {"a.jpg": flat(DESIGNS[0], 1)})
    for issuer, label in [(DESIGNS[0].issuer, CODES[0]), ("FRA", None)]:
        [line] = command("identify", tmp_path / "a.jpg", "--method", "akaze", "--issuer", issuer)
        assert line["label"] == label
