"""Grow the trained dataset of benchmarks.training by copying its rows and cached embeddings."""

import os
import sys

import django


def grow(total: int) -> None:
    from django.db import transaction
    from django.db.models import OuterRef, Subquery

    from idcurate.core import files
    from idcurate.core.parallel import batched
    from labeler.models import Dataset, Label, Scan, Source, SourceName, State, Suggestion

    dataset = Dataset.objects.get()
    originals = list(Suggestion.objects.filter(method="matcher").select_related("scan__source"))
    embeddings = {
        each: files.local_path(f"{each.scan.stored.cache}.embedding") for each in originals
    }
    for numbers in batched(range(len(originals), total), 5000):
        copied = [originals[number % len(originals)] for number in numbers]
        with transaction.atomic():
            sources = Source.objects.bulk_create(
                Source(dataset=dataset, sha256=f"{number:064}", file=each.scan.source.file)
                for number, each in zip(numbers, copied, strict=True)
            )
            SourceName.objects.bulk_create(
                SourceName(source=s, name=f"{s.pk}.jpg") for s in sources
            )
            kept = ("width", "height", "design_id", "found_quad")
            scans = Scan.objects.bulk_create(
                Scan(dataset=dataset, source=source, **{n: getattr(each.scan, n) for n in kept})
                for source, each in zip(sources, copied, strict=True)
            )
            Suggestion.objects.bulk_create(
                Suggestion(scan=scan, method=each.method, version=each.version, answer=each.answer)
                for scan, each in zip(scans, copied, strict=True)
            )
            Label.objects.bulk_create(
                Label(scan=s, kind=Label.Kind.DESIGN, origin_id=s.design_id, design_id=s.design_id)
                for s in scans
            )
        for scan, each in zip(scans, copied, strict=True):
            path = files.local_path(f"{scan.stored.cache}.embedding")
            path.parent.mkdir(exist_ok=True)
            path.hardlink_to(embeddings[each])
    given = Subquery(Label.objects.filter(scan=OuterRef("pk")).values("pk"))
    dataset.scans.filter(label=None).update(state=State.LABELLED, version=1, label=given)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "idcurate.settings"
    django.setup()
    grow(int(sys.argv[1]))
