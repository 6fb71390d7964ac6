"""Turn a discovered group into a design, or assign it to one."""

import uuid

from django.db import transaction

from classifier.models.findings import Discovery
from idcurate.core import jobs
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.models import Job
from labeler import labels
from labeler.access import Seat
from labeler.models import Dataset, Label, State
from prado import catalog
from prado.codes import checked_code
from prado.models import Design

CHANGED = "The group's best scan has changed since. Look for new designs again."


@transaction.atomic
def name(seat: Seat, discovery_id: int, label: str, side: str, title: str, is_new: bool) -> Job:
    """Only the best scan is labelled. The others get suggestions, for a person to confirm."""
    discovery = Discovery.objects.select_for_update().get(pk=discovery_id)
    known, best = catalog.find_design(label, seat.dataset.pk), discovery.best
    if discovery.design is None:
        if best.dataset != seat.dataset or best.design or best.state == State.EXCLUDED:
            raise ConflictError(CHANGED)
        discovery.design = _design(seat.dataset, label, title, is_new)
        discovery.save()
        vote = labels.Vote(labels.Decision(Label.Kind.DESIGN, discovery.design.pk, side=side))
        if refused := labels.record(seat, {best.pk: vote}, uuid.uuid4().hex):
            raise ConflictError(refused[best.pk])
    elif not known or known.resolved() != discovery.design.resolved():
        raise ConflictError(f"This group has been named '{discovery.design}' already.")
    arguments = {"dataset_id": seat.dataset.pk, "discovery_id": discovery.pk, "side": side}
    return jobs.start("adopt_design", f"Check a new design: {seat.dataset}", seat.user, **arguments)


def _design(dataset: Dataset, label: str, title: str, is_new: bool) -> Design:
    if not is_new:
        design = catalog.named(label, dataset.pk).resolved()
        if design.retired:
            raise UsageError(f"{design} is retired.")
        return design
    code = checked_code(label)
    if taken := catalog.find_design(code, dataset.pk):
        raise UsageError(f"There is a design '{taken}' already. Assign the group to it instead.")
    return Design.objects.create(code=code, title=title, private_to=dataset.pk)
