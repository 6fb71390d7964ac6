"""A very large dataset in mid-work: with zones, findings, two snapshots and a map, all made up."""

from unittest.mock import patch

import numpy as np
from django.db import transaction
from django.db.models import F

from benchmarks import team_data
from classifier.map import atlas
from classifier.models.findings import Audit, Finding, Mention
from idcurate.core import hooks
from idcurate.core.database import analyze_grown_tables
from labeler import snapshots
from labeler.models import Dataset, Zone

DESIGNS = 2400
# One scan in so many has a finding, and one is relabelled between the snapshots.
FLAWED, RELABELLED = 20, 100


def fill(scans: int) -> list[str]:
    """Returns the designs' codes."""
    codes = team_data.fill(scans, DESIGNS, ["annotator"])
    dataset = Dataset.objects.get()
    if dataset.snapshots.exists():
        return codes
    ids, found = range(1, scans + 1), range(1, scans // FLAWED)
    with transaction.atomic():
        zone = Zone(basis="made up", issuer="QMA", category="A")
        team_data.copy_rows([zone], ids, lambda n: {"digest": f"{n:032}"})
        finding = Finding(dataset=dataset, kind="blurred", reason="Made up", weight=1)
        team_data.copy_rows([finding], found, lambda n: {"key": str(n), "weight": n % 97})
        team_data.copy_rows([Mention()], found, lambda n: {"finding_id": n, "scan_id": n * FLAWED})
        Audit.objects.create(dataset=dataset)
    with patch.object(hooks, "before_snapshot", []):  # all its scans are copies
        snapshots.take(dataset)
        changing = dataset.scans.alias(rest=F("pk") % RELABELLED).filter(rest=0, design__gt=1)
        changing.update(design=F("design") - 1)
        snapshots.take(dataset)
    rows = np.zeros(scans, atlas.ROW)
    rows["scan"], rows["place"] = (
        ids,
        np.random.default_rng(0).integers(atlas.SIDE, size=(scans, 2)),
    )
    atlas.save(dataset, rows)
    analyze_grown_tables()
    return codes
