"""A helper here runs inside the job's first report of progress. test_faults has real hosts."""

from itertools import islice

import pytest

from classifier import suggesting
from idcurate.core import batches, hosts, jobs
from idcurate.core.models import Job, JobBatch
from labeler.datasets import start_job
from labeler.models import Scan, Zone
from tests.support import import_pictures, run_jobs

SCANS = 12


@pytest.fixture
def helped(catalog, dataset, tmp_path, monkeypatch, without_forks):
    """The ids that another host took. It takes as many as `most` allows."""
    monkeypatch.setattr(batches, "SIZE", 3)
    monkeypatch.setattr(batches, "WORTH_SHARING", 6)
    import_pictures(tmp_path, SCANS)
    jobs.cancel(Job.objects.all())
    usual, offered, taken = batches.Share.__iter__, batches._taken_from, []

    def after_the_helper(share):
        assert batches.wanting_help() is None
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(hosts, "own_name", lambda: "another")
            if job := batches.wanting_help():
                batches.help_with(job)
        return usual(share)

    def two_batches(rows):
        for pk in islice(offered(rows), 6):
            taken.append(pk)
            yield pk

    monkeypatch.setattr(batches.Share, "__iter__", after_the_helper)
    monkeypatch.setattr(batches, "_taken_from", two_batches)
    return taken


@pytest.mark.parametrize("helper_dies", [False, True])
def test_each_scan_is_answered_once_whoever_takes_it(helped, dataset, monkeypatch, helper_dies):
    stored, usual = [], suggesting.store

    def store(asked, *more, **named):
        if not (helper_dies and hosts.own_name() == "another"):
            stored.append(asked.scan.pk)
            usual(asked, *more, **named)

    monkeypatch.setattr(suggesting, "store", store)
    job = start_job("suggest", dataset)
    run_jobs()
    job.refresh_from_db()
    assert sorted(stored) == sorted(Scan.objects.values_list("pk", flat=True))
    assert job.result == {"suggested": SCANS, "unknown": SCANS, "unchanged": 0, "failed": 0}
    assert (len(helped), JobBatch.objects.count()) == (6, 0)


def test_zones_are_read_in_batches_too(helped, dataset):
    job = jobs.start("read_mrz", "", dataset_id=dataset.pk)
    run_jobs()
    job.refresh_from_db()
    assert (len(helped), job.result["read"], Zone.objects.count()) == (6, SCANS, SCANS)


def test_a_cancelled_jobs_batches_are_not_taken(store):
    job = Job.objects.create(state="cancelled", host="another")
    job.batches.create(kind="suggest_batches", arguments={}, ids=[1])
    assert batches.wanting_help() is None
    batches.discard_abandoned()
    assert not JobBatch.objects.exists()


def test_a_fresh_upload_gets_suggestions_beside_a_long_job(catalog, dataset, tmp_path):
    import_pictures(tmp_path, 2)
    Job.objects.update(state="running")
    import_pictures(tmp_path, 3)
    quick = jobs.in_queue("intake").get()
    jobs.execute(quick.pk)
    answered = Scan.objects.order_by("pk").values_list("suggested_by", flat=True)
    assert list(answered) == ["", "", "matcher"]
