"""Indexes that only PostgreSQL can have, for counting, and for finding names and metadata."""

from contextlib import suppress
from typing import Any

from django.db import DatabaseError, migrations, transaction


def add_indexes(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor != "postgresql":
        return
    schema_editor.execute(
        "CREATE INDEX by_metadata ON labeler_scan USING gin (metadata jsonb_path_ops)"
    )
    # Its entries are few and repeat, so the server stores it in a tenth of the others' room.
    schema_editor.execute("CREATE INDEX for_counts ON labeler_scan (dataset_id, state, design_id)")
    # Counting stays within indexes only for pages that were vacuumed since they last changed.
    schema_editor.execute("ALTER TABLE labeler_scan SET (autovacuum_vacuum_scale_factor = 0.01)")
    with suppress(DatabaseError), transaction.atomic():  # a server may lack the extension
        schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        schema_editor.execute(
            "CREATE INDEX by_part_of_name ON labeler_sourcename "
            'USING gin (UPPER(name COLLATE "default") gin_trgm_ops)'
        )
        # With the usual 100 samples, every rare part is taken to be in 1% of the names.
        schema_editor.execute("ALTER INDEX by_part_of_name ALTER COLUMN 1 SET STATISTICS 2000")


class Migration(migrations.Migration):
    dependencies = [("labeler", "0009_several_hosts")]

    operations = [migrations.RunPython(add_indexes)]
