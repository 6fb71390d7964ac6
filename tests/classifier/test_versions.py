"""What training does around any learner: splits, reports, activation, runs and schedules."""

import json
import os
from datetime import timedelta

import pytest
from django.utils import timezone

from classifier import methods
from classifier.methods.base import Method, ranked
from classifier.methods.learning import Learner
from classifier.methods.papers.subjects import Subject
from classifier.models.versions import ModelVersion, Retraining, Run
from classifier.versions.scoring import Outcome, report
from classifier.versions.training import train
from idcurate.core import files, hooks, jobs
from idcurate.core.geometry import whole
from idcurate.core.models import Job
from idcurate.core.progress import Progress
from labeler import promotion
from labeler.models import Dataset, Label, Scan, State
from prado import editing
from prado.models import Design
from tests.support import CODES, command, import_pictures, run_jobs

RULE = "/api/v1/datasets/heap/retraining/"


class Scripted(Learner):
    """Answers each scan with its label, unless `wrong` has another design for it, or None."""

    def __init__(self):
        self.wrong, self.given, self.meanwhile = {}, [], lambda: None

    def fit(self, progress, model, training, validation, seed):
        self.given.append([{each.scan for each in part} for part in (training, validation)])
        answers = {s.stored.cache: self.wrong.get(s.pk, s.design_id) for s in Scan.objects.all()}
        files.write(f"{model.folder}/answers", json.dumps(answers).encode())
        self.meanwhile()
        progress.log("Fitted.")
        model.classes = sorted({(each.design, "") for each in training})

    def method(self, model):
        answers = json.loads(files.read(f"{model.folder}/answers"))

        class Recital(Method):
            name = version = "scripted"

            def compute(self, question):
                design = answers.get(question.cache)
                guess = {"design": design, "side": "", "probability": 0.9}
                return ranked([guess] if design else [], 5, None)

        return Recital()


@pytest.fixture
def learner(catalog, admin, tmp_path, monkeypatch):
    """The dataset has ten checked scans of each of two designs, and four open ones."""
    import_pictures(tmp_path, 24, CODES[:2] * 10)
    Scan.objects.update(corners=whole((96, 64)))
    monkeypatch.setattr(hooks, "before_snapshot", [])  # these pictures show no holders to link
    monkeypatch.setitem(methods.LEARNERS, "scripted", Scripted())
    return methods.LEARNERS["scripted"]


def trained():
    return command("train", "heap", "--method", "scripted")[0]


def ids(split, **more):
    return list(
        Scan.objects.filter(split=split, **more).order_by("pk").values_list("pk", flat=True)
    )


def label_one(admin):
    scan = Scan.objects.filter(state=State.OPEN).first()
    admin.put(f"/api/v1/scans/{scan.pk}/label/", {"label": CODES[0]})


def test_a_learner_sees_neither_test_scans_nor_automatic_labels(learner):
    guessed = Scan.objects.first()
    Label.objects.filter(scan=guessed).update(checked=False)
    Scan.objects.filter(pk=guessed.pk).update(state=State.AUTOMATIC)
    assert trained()["tested_on"] == len(ids("test")) == 4
    assert learner.given == [[set(ids("train")), set(ids("validation"))]]
    assert guessed.pk in ids("")


def test_only_validation_decides_and_one_call_rolls_back(learner, admin):
    first = trained()
    learner.wrong = dict.fromkeys(ids("test"))
    second = trained()
    assert (second["active"], second["accuracy"]) == (True, 0)
    learner.wrong = {ids("validation")[0]: None}
    third = trained()
    assert (third["active"], third["accuracy"]) == (False, 1)
    assert "3 of 4" in ModelVersion.objects.get(version=3).verdict

    assert admin.post(f"/api/v1/models/{first['model']}/activate/").status_code == 202
    listed = admin.get("/api/v1/datasets/heap/models/").json()["results"]
    assert [model["active"] for model in listed] == [True, False, False]


def test_the_active_version_gets_no_credit_for_scans_that_it_trained_on(learner):
    trained()
    moved = ids("train")[0]
    Scan.objects.filter(pk=moved).update(split="validation")
    learner.wrong = {moved: None}
    assert trained()["active"]
    assert moved in learner.given[-1][1]
    assert "4 of 4" in ModelVersion.objects.get(version=2).verdict


def test_a_version_whose_files_are_gone_is_replaced(learner):
    trained()
    files.delete_folder(ModelVersion.objects.get().folder)
    learner.wrong = dict.fromkeys(ids("validation"))
    assert trained()["active"]


def test_the_registry_tells_what_a_version_got_wrong(learner, admin):
    trained()
    first, second = (Design.objects.get(code=code) for code in CODES[:2])
    confused = [ids(split, design=first)[0] for split in ("validation", "test")]
    refused = ids("test", design=first)[1]
    learner.wrong = {**dict.fromkeys(confused, second.pk), refused: None}
    address = f"/api/v1/models/{trained()['model']}/"
    model = admin.get(address).json()
    assert (model["accuracy"], model["validation_accuracy"]) == (0.5, 0.75)
    assert [(c["label"], c["accuracy"]) for c in model["classes"]] == [(CODES[0], 0), (CODES[1], 1)]
    [pair] = model["confused"]
    assert (pair["labelled"]["label"], pair["answered"]["label"], pair["scans"]) == (*CODES[:2], 2)
    assert admin.get(pair["answered"]["references"][0]["image"]).status_code == 200

    def mistakes():
        listed = admin.get(f"{address}mistakes/").json()["results"]
        return {each["scan"]: each["answered"] for each in listed}

    assert mistakes() == {**dict.fromkeys(confused, CODES[1]), refused: None}
    Scan.objects.filter(pk=refused).delete()
    assert refused not in mistakes()
    assert admin.post(f"{address}download/").status_code == 409


def test_calibration_compares_claims_with_hits():
    sure = [Outcome(n, 1, True, {1 if n else 2: 0.95}) for n in range(4)]
    unsure = [Outcome(4, 2, False, {2: 0.25})]
    found = report(sure + unsure)
    bins = [(each["scans"], each["accuracy"]) for each in found["calibration"]]
    assert bins == [(1, 1), (4, 0.75)]
    assert found["calibration_error"] == pytest.approx((0.75 + 4 * 0.2) / 5)
    assert (found["class_accuracy"], found["unknown"]) == (0.375, 1)


def test_only_an_inactive_version_can_be_deleted(learner, admin, store):
    first, second = trained(), trained()
    assert admin.delete(f"/api/v1/models/{second['model']}/").status_code == 409
    assert admin.delete(f"/api/v1/models/{first['model']}/").status_code == 204
    assert len(list(store.rglob("answers"))) == 1


def kill():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("relabelled", "resume", "is_taken_up"),
    [(False, False, True), (True, False, False), (True, True, True)],
)
def test_a_killed_run_goes_on_unless_its_labels_are_stale(
    learner, admin, dataset, store, relabelled, resume, is_taken_up
):
    learner.meanwhile = kill
    command("train", "heap", "--method", "scripted", status=130)
    learner.meanwhile, killed = lambda: None, Run.objects.get()
    if relabelled:
        label_one(admin)
    train(Progress(), dataset, "scripted", resume=resume)
    model = ModelVersion.objects.get()
    assert (model.folder == killed.folder, model.snapshot == killed.snapshot) == (is_taken_up,) * 2
    assert (len(list(store.rglob("answers"))), Run.objects.count()) == (1, 0)


def test_a_killed_job_keeps_its_snapshot_though_people_went_on_labelling(learner, admin):
    job = admin.post("/api/v1/datasets/heap/models/", {"method": "scripted"}).json()
    learner.meanwhile = kill
    with pytest.raises(KeyboardInterrupt):
        jobs.execute(job["id"])
    learner.meanwhile = lambda: None
    label_one(admin)
    jobs.hand_back(os.getpgrp())
    run_jobs()
    assert ModelVersion.objects.get().snapshot.items.count() == 20


def test_a_cancelled_run_leaves_nothing(learner, admin, store):
    job = admin.post("/api/v1/datasets/heap/models/", {"method": "scripted"}).json()
    learner.meanwhile = lambda: admin.post(f"/api/v1/jobs/{job['id']}/cancel/")
    jobs.execute(job["id"])
    assert learner.given
    assert not [*ModelVersion.objects.all(), *Run.objects.all(), *store.rglob("answers")]


def started_by_housekeeping():
    for chore in hooks.housekeeping * 2:
        chore()
    return Job.objects.filter(kind="train", state=Job.State.QUEUED).count()


def test_enough_new_labels_start_one_job_even_if_it_fails(learner, admin):
    trained()
    admin.put(RULE, {"method": "scripted", "after_labels": 2})
    label_one(admin)
    assert (admin.get(RULE).json()["new_labels"], started_by_housekeeping()) == (1, 0)
    label_one(admin)
    assert started_by_housekeeping() == 1
    [job] = admin.get(RULE).json()["jobs"]
    Job.objects.filter(pk=job["id"]).update(state=Job.State.FAILED)
    assert started_by_housekeeping() == 0


def test_a_schedule_keeps_its_hour_and_skips_a_turn_without_news(learner, admin):
    missed = timezone.now() - timedelta(hours=50)
    rule = {"method": "scripted", "every_hours": 24, "next_run": missed.isoformat()}
    admin.put(RULE, rule)
    assert started_by_housekeeping() == 1
    assert Retraining.objects.get().next_run == missed + timedelta(hours=72)
    run_jobs()
    admin.put(RULE, rule)
    assert started_by_housekeeping() == 0
    label_one(admin)
    assert started_by_housekeeping() == 0
    admin.put(RULE, rule)
    assert started_by_housekeeping() == 1


def test_a_former_admin_does_not_get_the_scheduled_jobs(learner, admin, dataset):
    admin.put(RULE, {"method": "scripted", "after_labels": 1})
    dataset.memberships.all().delete()
    assert started_by_housekeeping() == 1
    assert not jobs.visible_to(admin.user).exists()


@pytest.mark.parametrize(
    "rule", [{"method": "matcher"}, {"every_hours": 0}, {"next_run": "2030-01-01T00:00Z"}]
)
def test_a_rule_that_cannot_work_is_refused(admin, rule):
    assert admin.put(RULE, rule).status_code == 400


@pytest.mark.parametrize("shared_from", ["heap", "other"])
def test_a_test_scan_is_not_learned_as_a_shared_reference(
    learner, dataset, tmp_path, monkeypatch, shared_from
):
    trained()
    command("import_scans", "other", tmp_path / "in", "--labels", tmp_path / "labels.csv")
    held_out = Scan.objects.get(pk=ids("test")[0]).source.sha256
    copy = Scan.objects.filter(dataset__name=shared_from, source__sha256=held_out)
    copy.update(corners=whole((96, 64)))
    promotion.promote(copy.get())
    editing.share(shared := copy.get().promoted_to)

    learned, of = [], Subject.of
    monkeypatch.setattr(Subject, "of", lambda each: learned.append(each) or of(each))
    train(Progress(), dataset, "svm")
    assert learned
    assert shared not in learned


def test_a_resumed_run_suggests_nothing_for_a_scan_that_has_moved_away(learner, dataset):
    moved = Scan.objects.filter(pk=Scan.objects.earliest("pk").pk)
    moved.update(corners=None)
    learner.meanwhile = kill
    command("train", "heap", "--method", "scripted", status=130)
    learner.meanwhile = lambda: None
    moved.get().suggestions.all().delete()
    moved.update(dataset=Dataset.objects.create(name="other"), found_quad=None)
    train(Progress(), dataset, "scripted", resume=True)
    assert not moved.get().suggestions.exists()
