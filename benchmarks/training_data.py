"""Grow the dataset of benchmarks.training, by copying its rows and what is cached of its scans."""

import math
import sqlite3
from contextlib import closing
from pathlib import Path

# Each table's columns that hold the id of a copied row, its own first.
SHIFTED = {
    "labeler_source": ["id"],
    "labeler_sourcename": ["id", "source_id"],
    "labeler_scan": ["id", "source_id", "label_id"],
    "labeler_label": ["id", "scan_id"],
    "labeler_suggestion": ["id", "scan_id"],
    "classifier_profile": ["scan_id"],
}


def grow(home: Path, total: int) -> None:
    """To at least `total` scans."""
    with closing(sqlite3.connect(home / "idcurate.sqlite3")) as database, database:
        [[scans]] = database.execute("SELECT count(*) FROM labeler_scan")
        highest = (f"SELECT max({ids[0]}) FROM {table}" for table, ids in SHIFTED.items())
        stride = max(database.execute(query).fetchone()[0] or 0 for query in highest)
        shifts = range(stride, stride * math.ceil(total / scans), stride)
        for table, ids in SHIFTED.items():
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            changed = {"sha256": "sha256 || :shift", **{name: f"{name} + :shift" for name in ids}}
            values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
            copy = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {ids[0]} <= {stride}"
            database.executemany(copy, [{"shift": shift} for shift in shifts])
    [derived] = home.glob("files/datasets/*/derived")
    for cached in list(derived.glob("*/*.embedding")):
        for scan in (int(cached.stem) + shift for shift in shifts):
            link = derived / str(scan // 1000) / f"{scan}.embedding"
            link.parent.mkdir(exist_ok=True)
            link.hardlink_to(cached)
