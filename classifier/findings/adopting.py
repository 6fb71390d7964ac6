"""Give a named group its reference, and check the dataset against it."""

import hashlib
from functools import partial

from django.db import transaction

from classifier import index, methods
from classifier.findings.auditing import store
from classifier.findings.kinds.wrong_label import WrongLabel, disputed
from classifier.findings.naming import CHANGED
from classifier.methods import matcher
from classifier.methods.base import Method
from classifier.models.findings import Discovery
from classifier.suggesting import Asking, suggest
from idcurate.core import files, locks
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan, State, Suggestion
from prado.models import Design, Reference


def adopt(progress: Progress, dataset_id: int, discovery_id: int, side: str) -> dict[str, int]:
    """In turns, since each makes the answers that another has kept look stale."""
    waiting = partial(progress.update, "Waiting for another new design's check", 0, None)
    with locks.exclusively(f"adopting-{dataset_id}", waiting):
        return _adopt(progress, Discovery.objects.get(pk=discovery_id, dataset=dataset_id), side)


def _adopt(progress: Progress, discovery: Discovery, side: str) -> dict[str, int]:
    """Every scan meets the new reference alone, and only those that it fits are answered again."""
    dataset, design = discovery.dataset, discovery.design
    assert design
    before = _loaded(progress, dataset)
    reference = discovery.best.promoted_to or _add_reference(discovery, design, side)
    after = _loaded(progress, dataset)
    if before.version != after.version:
        current = dataset.scans.filter(suggested_by=before.name, suggested_version=before.version)
        ids = list(current.values_list("pk", flat=True))
        _keep_answers(_unlike(progress, dataset, reference, ids), before, after)
    answered = suggest(progress, dataset)
    scans = dataset.scans.exclude(state=State.EXCLUDED)
    doubted = [each for each in disputed(dataset, scans) if each.design == reference.design_id]
    store(dataset, WrongLabel.name, doubted, complete=False)
    return {
        "suggested": scans.filter(suggested=reference.design_id).count(),
        "unchanged": answered["unchanged"],
        "to_review": len(doubted),
    }


def _loaded(progress: Progress, dataset: Dataset) -> Method:
    index.update(progress)
    return methods.load(None, dataset)


def _add_reference(discovery: Discovery, design: Design, side: str) -> Reference:
    """As a promoted scan's, so it goes when the best scan is relabelled, excluded or erased."""
    best = discovery.best
    if best.dataset != discovery.dataset or best.design not in (None, design.resolved()):
        raise StoppedError(CHANGED)
    data, file = files.read(discovery.file), f"{best.stored.cache}.reference"
    files.write(file, data)
    with transaction.atomic():
        reference = Reference.objects.create(
            origin=design,
            side=side,
            sha256=hashlib.sha256(data).hexdigest(),
            file=file,
            private_to=best.dataset_id,
        )
        unchanged = Scan.objects.filter(pk=best.pk, version=best.version, promoted_to=None)
        if not unchanged.exclude(state=State.EXCLUDED).update(promoted_to=reference):
            raise StoppedError(CHANGED)
    return reference


def _unlike(
    progress: Progress, dataset: Dataset, reference: Reference, ids: list[int]
) -> list[int]:
    alone = matcher.among(Reference.objects.filter(pk=reference.pk))
    asked = Asking(progress, dataset).ask(alone, ids)
    checked = progress.track("Checking against the new design", asked, len(ids))
    return [scan.pk for scan, answers in checked if not answers[alone.name]["known"]]


def _keep_answers(ids: list[int], before: Method, after: Method) -> None:
    """Mark as current the answers that the new reference cannot have changed."""
    now = {method.name: method.version for method in after.with_needs()}
    for some in batched(ids, 500):
        with transaction.atomic():
            for method in before.with_needs():
                same = Suggestion.objects.filter(method=method.name, version=method.version)
                same.filter(scan__in=some).update(version=now.get(method.name, ""))
            leading = Scan.objects.filter(pk__in=some, suggested_version=before.version)
            leading.update(suggested_version=now.get(before.name, ""))
