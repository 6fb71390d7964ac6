import pytest
from django_q.models import OrmQ

from idcurate.core import hosts, jobs, locks, queues
from idcurate.core.errors import OutageError, StoppedError
from idcurate.core.models import Job

pytestmark = pytest.mark.django_db
runs = []


def work(progress, how):
    runs.append(how)
    progress.log("begun")
    if how == "stop":
        raise StoppedError("No model.")
    if how == "outage":
        raise OutageError("The store is down.")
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
    ("attempts", "is_alive", "state"),
    [(1, True, "running"), (1, False, "queued"), (jobs.MAX_ATTEMPTS, False, "failed")],
)
def test_a_dead_workers_job_is_retried_a_few_times(attempts, is_alive, state):
    job = Job.objects.create(kind="test", state="running", attempts=attempts)
    with locks.exclusively(f"job-{job.pk if is_alive else 0}"):
        jobs.recover()
    job.refresh_from_db()
    assert (job.state, "died" in job.error) == (state, not is_alive)
    assert OrmQ.objects.count() == (state == "queued")


def test_a_lost_message_is_sent_again_once():
    job = Job.objects.create(kind="test")
    for _ in range(3):
        jobs.recover()
        Job.objects.update(due=job.due)
    assert queues.receive(queues.MAIN)["args"] == (job.pk,)
    assert (queues.receive(queues.MAIN), OrmQ.objects.count()) == (None, 0)


def test_an_outage_is_waited_out_and_in_the_end_named():
    job = run("outage")
    assert (job.state, job.error) == ("queued", "The store is down. It will try again.")
    for _ in range(jobs.MAX_ATTEMPTS - 1):
        jobs.execute(job.pk)
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", "The store is down. That was try 5.")
    assert jobs.retry(Job.objects.all()) == 1
    jobs.execute(job.pk)
    assert Job.objects.get().state == "queued"


def test_stopping_hands_back_those_workers_jobs_alone():
    for host, group in [(hosts.own_name(), 7), (hosts.own_name(), 8), ("another", 7)]:
        Job.objects.create(kind="test", state="running", attempts=1, host=host, group=group)
    jobs.hand_back(7)
    states = Job.objects.order_by("pk").values_list("state", "interruptions")
    assert list(states) == [("queued", 1), ("running", 0), ("running", 0)]


def test_uploads_and_training_have_queues_of_their_own(django_capture_on_commit_callbacks):
    kinds = {queues.INTAKE: "import_scans", queues.MAIN: "suggest", queues.TRAINING: "train"}
    with django_capture_on_commit_callbacks(execute=True):
        started = {queue: jobs.start(kind, "") for queue, kind in kinds.items()}
    assert {queue: queues.receive(queue)["args"][0] for queue in kinds} == {
        queue: job.pk for queue, job in started.items()
    }
