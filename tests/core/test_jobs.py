import pytest
from django.utils import timezone
from django_q.models import OrmQ

from idcurate.core import jobs
from idcurate.core.errors import StoppedError
from idcurate.core.models import Job

pytestmark = pytest.mark.django_db
runs = []


def work(progress, how):
    runs.append(how)
    progress.log("begun")
    if how == "stop":
        raise StoppedError("No model.")
    if how == "crash":
        raise ValueError("Jane Doe.jpg")
    if how == "cancel":
        jobs.cancel(Job.objects.all())
    for _ in progress.track("Counting", range(3), 3):
        runs.append("item")
    return {"counted": 3}


@pytest.fixture(autouse=True)
def registered():
    runs.clear()
    jobs.register("test", f"{__name__}.work")


def run(how):
    job = jobs.start("test", "Test", how=how)
    jobs.execute(job.pk)
    return Job.objects.get(pk=job.pk)


def test_a_job_records_progress_log_and_result():
    job = run("well")
    assert (job.state, job.step, job.done, job.total) == ("done", "Counting", 3, 3)
    assert job.result == {"counted": 3}
    assert job.log.endswith("begun\n")


def test_a_second_delivery_does_not_run_it_again():
    jobs.execute(run("well").pk)
    assert runs.count("well") == 1


def test_the_same_job_is_not_queued_twice():
    first, second, other = (jobs.start("test", "Test", how=how) for how in ("a", "a", "b"))
    assert first == second != other


def test_a_job_waits_for_its_running_twin():
    Job.objects.create(kind="test", arguments={"how": "well"}, state="running")
    assert run("well").state == "queued"


def test_a_stop_is_shown_in_its_own_words():
    assert (run("stop").state, run("stop").error) == ("failed", "No model.")


def test_a_crash_keeps_its_details_out_of_the_row():
    job = run("crash")
    assert job.state == "failed"
    assert "Jane" not in job.error + job.log


def test_cancelling_stops_the_work():
    assert run("cancel").state == "cancelled"
    assert runs == ["cancel"]


@pytest.mark.parametrize(
    ("attempts", "silent", "state"),
    [(1, False, "running"), (1, True, "queued"), (jobs.MAX_ATTEMPTS, True, "failed")],
)
def test_a_dead_workers_job_is_retried_a_few_times(attempts, silent, state):
    Job.objects.create(kind="test", state="running", attempts=attempts)
    Job.objects.update(heartbeat=timezone.now() - jobs.PRESUMED_DEAD * 2 * silent)
    jobs.recover()
    assert Job.objects.get().state == state
    assert OrmQ.objects.count() == (state == "queued")
