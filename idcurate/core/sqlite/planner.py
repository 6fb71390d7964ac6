"""Keep SQLite's query planner informed. Without that, a rare filter reads every scan."""

from django.db import connection

SMALL_TABLE, GROWTH = 2000, 2


def analyze_grown_tables() -> None:
    if connection.vendor != "sqlite":  # servers do this themselves
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # creates the table of statistics
        cursor.execute("SELECT tbl, MAX(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl")
        known = dict(cursor.fetchall())
        for table in connection.introspection.table_names(cursor):
            name = connection.ops.quote_name(table)
            [rows] = cursor.execute(f"SELECT COUNT(*) FROM {name}").fetchone()
            if rows > max(SMALL_TABLE, GROWTH * known.get(table, 0)):
                cursor.execute(f"ANALYZE {name}")
