"""Fill an empty data folder with made-up documents, through the ordinary imports."""

import random

from classifier.demo_files import write_catalog, write_photos, write_table
from classifier.suggesting import suggest
from classifier.vision import specimens
from idcurate.core import files
from idcurate.core.inputs import Batch, read_file
from idcurate.core.progress import Progress
from labeler.intake import import_scans
from labeler.models import Dataset
from prado.importing import import_catalog

NAME = "demo"
DESIGNS, COMMON_DESIGNS, PHOTOS = 24, 10, 160
# Enough for Retrain and Export to have something to work on from the start.
LABELLED = 70
UNLISTED_EVERY = 20


def load(progress: Progress) -> dict[str, int]:
    dataset = Dataset.objects.get_or_create(name=NAME)[0]
    if not dataset.scans.exclude(suggested_by="").exists():
        *listed, unlisted = specimens.make_designs(DESIGNS + 1)
        chance = random.Random(0)
        shown = [
            unlisted
            if number >= LABELLED and number % UNLISTED_EVERY == 0
            else chance.choice(listed[:COMMON_DESIGNS] if number % 8 else listed)
            for number in range(PHOTOS)
        ]
        with files.scratch_folder() as scratch:
            import_catalog(progress, Batch.of_paths([write_catalog(scratch / "catalog", listed)]))
            paths = write_photos(progress, scratch / "photos", shown)
            rows = [(path.name, design.code) for path, design in zip(paths, shown, strict=True)]
            write_table(scratch / "labels.csv", [("file", "label"), *rows[:LABELLED]])
            photos = Batch.named_within(scratch / "photos")
            import_scans(progress, dataset, photos, labels=read_file(str(scratch / "labels.csv")))
        suggest(progress, dataset)
    return {"scans": dataset.scans.count()}
