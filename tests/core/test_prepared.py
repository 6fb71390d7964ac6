from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idcurate.core.models import User
from idcurate.core.prepared import prepared, prepared_update

START = datetime(2020, 1, 1, tzinfo=UTC)
NAMES = ["a", "b", "%s", "'; --", "é"]


def some_users(ids, name, since, *, staff):
    users = User.objects.filter(pk__in=ids, date_joined__gte=since, is_staff=staff)
    return (users if name is None else users.exclude(username=name)).order_by("pk")


@pytest.fixture
def users(db):
    User.objects.bulk_create(
        User(pk=n, username=name, is_staff=n % 2, date_joined=START + timedelta(n))
        for n, name in enumerate(NAMES, 1)
    )


def test_it_gives_what_the_orm_gives(users):
    instances = prepared(some_users)
    tuples = prepared(lambda *a, **k: some_users(*a, **k).values_list("date_joined", "is_staff"))

    @given(
        st.lists(st.integers(0, 6)),
        st.sampled_from([None, *NAMES]),
        st.integers(0, 6),
        st.booleans(),
    )
    def check(ids, name, days, staff):
        asked = (ids, name, START + timedelta(days))
        expected = list(some_users(*asked, staff=staff))
        assert instances(*asked, staff=staff) == expected
        assert tuples(*asked, staff=staff) == [(u.date_joined, u.is_staff) for u in expected]

    check()


def test_it_builds_once_and_updates(users):
    built = []

    @prepared_update
    def rename(ids, name):
        built.append(ids)
        return User.objects.filter(pk__in=ids), {"first_name": name}

    assert [rename([1, 2, 3], "x"), rename([3, 4, 5, 6], "y"), len(built)] == [3, 3, 1]
    assert "".join(User.objects.order_by("pk").values_list("first_name", flat=True)) == "xxyyy"
    assert rename([], "z") == 0


def test_an_argument_that_is_altered_on_its_way_is_refused(db):
    with pytest.raises(TypeError, match="unchanged"):
        prepared(lambda start: User.objects.filter(username__startswith=start))("a")
