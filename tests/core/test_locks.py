import os
import threading

import pytest
from django.conf import settings
from django.db import connection, transaction

from idcurate.core import locks
from idcurate.core.database import writing
from idcurate.core.models import Job
from idcurate.core.parallel import FORK
from tests.support import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def is_free(name, **how):
    with locks.holder() as held:
        return held.take(name, wait=False, **how)


def test_shared_holders_admit_each_other_and_no_exclusive_one():
    with locks.holder() as held:
        held.take("a", shared=True)
        assert (is_free("a", shared=True), is_free("a"), is_free("b")) == (True, False, True)
    assert is_free("a")
    assert not (settings.SCRATCH / "a.lock").exists()


def test_a_waiter_reports_until_the_lock_is_free():
    with locks.holder() as held:
        held.take("a")
        with locks.exclusively("a", while_waiting=lambda: held.drop("a")):
            assert not is_free("a")
    assert is_free("a")


def test_a_lock_ends_with_its_killed_holder():
    def hold():
        with locks.exclusively("a"):
            taken.set()
            threading.Event().wait()

    taken, holder = FORK.Event(), FORK.Process(target=hold)
    holder.start()
    assert taken.wait(30) and not is_free("a")
    os.kill(holder.pid, 9)
    holder.join()
    wait_until(lambda: is_free("a"))


def count_up_together(guard):
    """Each thread reads the number and writes the next."""

    def count():
        for _ in range(25):
            with guard():
                Job.objects.update(done=Job.objects.get().done + 1)
        connection.close()

    Job.objects.create()
    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return Job.objects.get().done


@pytest.mark.parametrize("guard", [transaction.atomic, writing, lambda: locks.exclusively("count")])
def test_transactions_take_turns_as_holders_of_a_lock_do(guard):
    assert count_up_together(guard) == 100


def test_text_is_sorted_by_its_bytes_and_may_be_long_or_odd():
    titles = ["B", "a/1", "a0", "a_" * 300, "é"]
    Job.objects.bulk_create(Job(title=title) for title in reversed(titles))
    assert list(Job.objects.order_by("title").values_list("title", flat=True)) == titles
    assert not Job.objects.filter(title="B\0").exists()
    assert Job.objects.get(title__icontains="é").title == "é"
