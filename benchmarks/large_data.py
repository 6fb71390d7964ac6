"""A large dataset with every scan labelled, made in SQL. Its scans share one small picture."""

import json
import random

import numpy as np
from django.db import connection, models, transaction

from classifier.findings.staleness import BASIS
from classifier.models.findings import Profile
from idcurate.core import files
from idcurate.core.database import analyze_grown_tables
from idcurate.core.models import User
from idcurate.core.pictures import encode_jpeg
from labeler.models import Dataset, Document, Label, Scan, Source, SourceName, State
from prado.models import Design

DESIGNS = 2400
QUAD = [[101.25, 98.5], [1183.75, 104.25], [1179.5, 801.75], [96.25, 795.5]]


def fill(scans: int) -> Dataset:
    """In a new data folder. Half of the scans are in documents of two, with a case number."""
    if dataset := Dataset.objects.filter(name="heap").first():
        return dataset
    chance = random.Random(0)
    # A few designs are common and most are rare, as in real heaps.
    designs = [int(DESIGNS ** chance.random()) for _ in range(scans + 1)]
    connection.ensure_connection()
    connection.connection.create_function("design", 1, lambda i: designs[(i + 1) // 2])
    picture = encode_jpeg(np.full((96, 128, 3), 128, np.uint8))
    with transaction.atomic():
        dataset, user = Dataset.objects.create(name="heap"), User.objects.create_user("annotator")
        file = files.write_once(f"{dataset.folder}/sources", "0" * 64, picture)
        _repeat(Design(), DESIGNS, code="printf('QMA-AO-%05d', i)", key="printf('qma-ao-%05d', i)")
        _repeat(Source(dataset=dataset, file=file), scans, sha256="printf('%064d', i)")
        name = "printf('uploads/box-%03d/IMG_%07d.jpg', i / 1000, i)"
        _repeat(SourceName(), scans, source_id="i", name=name)
        _repeat(Document(dataset=dataset), scans // 4)
        labelled = dict.fromkeys(["design_id", "origin_id"], "design(i)")
        _repeat(Label(kind=Label.Kind.DESIGN, user=user), scans, scan_id="i", **labelled)
        _repeat(
            Scan(dataset=dataset, width=1280, height=960, state=State.LABELLED, version=1),
            scans,
            **dict.fromkeys(["source_id", "label_id"], "i"),
            **dict.fromkeys(["design_id", "suggested_id"], "design(i)"),
            document_id=f"IIF(i <= {scans // 4 * 2}, (i + 1) / 2, NULL)",
            metadata=f"IIF(i <= {scans // 2}, json_object('case', printf('C-%07d', i)), '{{}}')",
            found_quad=f"'{json.dumps(QUAD)}'",
            suggested_by="'matcher'",
            probability="0.99",
        )
        mark_as_searched(scans)
    analyze_grown_tables()
    return dataset


def mark_as_searched(scans: int) -> None:
    """As the search for duplicates leaves them, which idle workers do ahead of a snapshot."""
    basis = Scan.objects.values_list(BASIS, flat=True)[0]
    design = "(SELECT design_id FROM labeler_scan WHERE id = i)"
    profile = Profile(basis=basis, length=1000, quad=QUAD, prints=bytes(768))
    _repeat(profile, scans, searched_in=design)


def _repeat(row: models.Model, count: int, **differing: str) -> None:
    """Insert copies of a row. `differing` has SQL for columns, in which `i` is the id."""
    differing[str(row._meta.pk.column)] = "i"
    fields = row._meta.fields
    same = [field for field in fields if field.column not in differing]
    values = [field.get_db_prep_save(field.pre_save(row, True), connection) for field in same]
    columns = ", ".join(f'"{name}"' for name in [*(field.column for field in same), *differing])
    selected = ", ".join([*("?" for _ in same), *differing.values()])
    connection.connection.execute(
        f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) "
        f"INSERT INTO {row._meta.db_table} ({columns}) SELECT {selected} FROM n",
        values,
    )
