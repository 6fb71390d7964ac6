import pytest
from django.db import connection

from idcurate.core.database.sqlite import upkeep
from idcurate.core.models import Job


@pytest.mark.sqlite
def test_a_table_is_analysed_again_once_it_has_doubled(db, monkeypatch):
    monkeypatch.setattr(upkeep, "SMALL_TABLE", 5)
    known = []
    for added in (5, 5, 5, 10):
        Job.objects.bulk_create(Job() for _ in range(added))
        upkeep.analyze_grown_tables()
        query = "SELECT MAX(CAST(stat AS INTEGER)) FROM sqlite_stat1 WHERE tbl = 'core_job'"
        known += connection.cursor().execute(query).fetchone()
    assert known == [None, 10, 10, 25]
