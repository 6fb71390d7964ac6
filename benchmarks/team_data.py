"""A large dataset for benchmarks.team, made by copying rows."""

import random
from dataclasses import replace
from itertools import accumulate

from django.db import transaction
from django.db.models import OuterRef, Subquery

from classifier.demo_files import write_catalog, write_photos
from classifier.suggesting import suggest
from classifier.vision import specimens
from idcurate.core import files, jobs
from idcurate.core.inputs import Batch
from idcurate.core.models import Job, User
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.intake import import_scans
from labeler.models import Dataset, Label, Scan, Source, SourceName, State, Suggestion
from prado.importing import import_catalog
from prado.models import Design

PHOTOS = 200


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


@transaction.atomic
def _multiply(dataset: Dataset, total: int, people: list[User]) -> None:
    chance = random.Random(0)
    designs = list(Design.objects.values_list("pk", flat=True))
    # A few designs are common and most are rare, as in real heaps.
    weights = list(accumulate(1 / rank for rank in range(1, len(designs) + 1)))
    originals = list(Suggestion.objects.select_related("scan__source"))
    for numbers in batched(range(len(originals), total), 5000):
        copied = [originals[number % len(originals)] for number in numbers]
        sources = Source.objects.bulk_create(
            Source(dataset=dataset, sha256=f"{n:064}", file=each.scan.source.file)
            for n, each in zip(numbers, copied, strict=True)
        )
        SourceName.objects.bulk_create(
            SourceName(source=s, name=f"uploads/IMG_{s.pk:07}.jpg") for s in sources
        )
        scans = Scan.objects.bulk_create(
            Scan(
                dataset=dataset,
                source=source,
                width=each.scan.width,
                height=each.scan.height,
                found_quad=each.scan.found_quad,
                suggested_by="matcher",
                suggested_id=chance.choices(designs, cum_weights=weights)[0],
                probability=1 - chance.random() ** 4 / 2,
                methods_disagree=chance.random() < 0.03,
            )
            for source, each in zip(sources, copied, strict=True)
        )
        Suggestion.objects.bulk_create(
            Suggestion(scan=scan, method="matcher", answer=each.answer, named=scan.suggested_id)
            for scan, each in zip(scans, copied, strict=True)
        )
        Label.objects.bulk_create(
            Label(
                scan=scan,
                kind=Label.Kind.DESIGN,
                origin_id=scan.suggested_id,
                design_id=scan.suggested_id,
                user=chance.choice(people),
                dataset=dataset,
            )
            for scan in scans
            if scan.pk <= total // 2
        )
    given = Label.objects.filter(scan=OuterRef("pk"))
    dataset.scans.filter(history__isnull=False).update(
        state=State.LABELLED,
        version=1,
        label=Subquery(given.values("pk")),
        design=Subquery(given.values("design")),
    )
