"""A large dataset for benchmarks.team, made by copying rows."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import accumulate

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from classifier.demo_files import write_catalog, write_photos
from classifier.suggesting import suggest
from classifier.vision import specimens
from idcurate.core import database, files, jobs
from idcurate.core.database.postgresql.upkeep import load
from idcurate.core.inputs import Batch
from idcurate.core.models import Job, User
from idcurate.core.progress import Progress
from labeler.intake import import_scans
from labeler.models import Dataset, Label, Scan, Source, SourceName, State, Suggestion
from prado.importing import import_catalog
from prado.models import Design

PHOTOS = 200
# Between two of the team's earlier labels.
PACE = timedelta(seconds=5)
Changes = dict[str, object]


def fill(scans: int, designs: int, people: list[str]) -> list[str]:
    """Returns the designs' codes."""
    dataset, is_new = Dataset.objects.get_or_create(name="heap")
    if is_new:
        made = [replace(each, sides=each.sides[:1]) for each in specimens.make_designs(designs)]
        with files.scratch_folder() as scratch:
            import_catalog(Progress(), Batch.of_paths([write_catalog(scratch / "catalog", made)]))
            import_scans(
                Progress(),
                dataset,
                Batch.of_paths(write_photos(Progress(), scratch / "in", made[:PHOTOS])),
            )
        suggest(Progress(), dataset)
        _multiply(dataset, scans, [User.objects.create_user(name) for name in people])
    jobs.cancel(Job.objects.all())
    return list(Design.objects.values_list("code", flat=True))


def _multiply(dataset: Dataset, total: int, people: list[User]) -> None:
    """Each new scan, with its source, name, suggestion and label, has its number as their id."""
    chance, now = random.Random(0), timezone.now()
    designs = list(Design.objects.values_list("pk", flat=True))
    # A few designs are common and most are rare, as in real heaps.
    weights = list(accumulate(1 / rank for rank in range(1, len(designs) + 1)))
    originals = list(Suggestion.objects.select_related("scan__source"))
    numbers = range(len(originals) + 1, total + 1)
    labelled = numbers[: total // 2]
    named = dict(zip(numbers, chance.choices(designs, cum_weights=weights, k=total), strict=False))

    def scan(n: int) -> Changes:
        own = {"source_id": n, "lot": chance.random(), "suggested_version": ""}
        guess = {"suggested_id": named[n], "probability": 1 - chance.random() ** 4 / 2}
        label = {"state": State.LABELLED.value, "version": 1, "label_id": n, "design_id": named[n]}
        flag = {"methods_disagree": chance.random() < 0.03}
        return {**own, **guess, **flag, **(label if n in labelled else {})}

    def label(n: int) -> Changes:
        created = connection.ops.adapt_datetimefield_value(now - PACE * (labelled[-1] - n))
        given = {"user_id": chance.choice(people).pk, "created": created}
        return {"scan_id": n, "origin_id": named[n], "design_id": named[n], **given}

    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # checking each key would take most of the time
            cursor.execute("SET LOCAL session_replication_role = replica")
        copy_rows(
            [each.scan.source for each in originals], numbers, lambda n: {"sha256": f"{n:064}"}
        )
        copy_rows([SourceName()], numbers, lambda n: {"source_id": n, "name": f"up/IMG_{n:07}.jpg"})
        copy_rows([each.scan for each in originals], numbers, scan)
        copy_rows(originals, numbers, lambda n: {"scan_id": n, "named": named[n], "version": ""})
        copy_rows([Label(kind=Label.Kind.DESIGN, dataset=dataset)], labelled, label)
        tables = [Source, SourceName, Scan, Suggestion, Label]
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
    if connection.vendor == "postgresql":  # as the server would in time
        database.upkeep().scrub(Progress())


def copy_rows(models: Sequence[Model], numbers: range, changes: Callable[[int], Changes]) -> None:
    """A row for each number: one of these, in turn, with those changes."""
    table = type(models[0])
    fields, key = table._meta.concrete_fields, table._meta.pk.attname
    usual = [
        {f.attname: f.get_db_prep_save(getattr(each, f.attname), connection) for f in fields}
        for each in models
    ]
    rows = (list({**usual[n % len(usual)], key: n, **changes(n)}.values()) for n in numbers)
    if connection.vendor == "postgresql":
        load(table, rows)
        return
    columns, places = ", ".join(f'"{f.column}"' for f in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        inserting = f"INSERT INTO {table._meta.db_table} ({columns}) VALUES ({places})"
        cursor.executemany(inserting, rows)  # type: ignore[arg-type]
