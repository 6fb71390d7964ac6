"""Judge each label by a CNN head that was fitted without its document."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat

import numpy as np
from numpy.typing import NDArray

from classifier.embedded import embedded
from classifier.findings.kinds.base import Found, Inspection
from classifier.vision.curation.doubts import FEWEST_EXAMPLES, FOLDS, Integers, Judge

# Heads learn from a sample, so that memory stays flat. The other scans are only judged.
SAMPLE, LEAST_PER_CLASS, BATCH = 6_000, 12, 2_000
REASON = "A network that was fitted on the other labels takes it for another design."


def doubted(inspection: Inspection) -> Iterator[Found]:
    """Raises StoppedError where there are no pretrained weights."""
    labelled = inspection.scans.exclude(design=None).exclude(profile__length=None)
    table = np.array(labelled.order_by("pk").values_list("pk", "label", "design"), np.int64)
    scans, labels, designs = np.random.default_rng(0).permutation(table.reshape(-1, 3)).T
    designs, classes, sizes = np.unique(designs, return_inverse=True, return_counts=True)
    if (sizes > FEWEST_EXAMPLES).sum() < 2:
        if len(scans):
            inspection.leave_out(
                "Labels were checked by the matcher alone: the network needs more of them."
            )
        return
    folds, is_sampled = _dealt(
        inspection, scans, classes, max(LEAST_PER_CLASS, SAMPLE // len(sizes))
    )
    order = np.argsort(~is_sampled, kind="stable")
    rows = embedded(inspection.progress, scans[order].tolist())
    judge, judged = None, 0
    for size in chain([is_sampled.sum()], repeat(BATCH)):
        if not (batch := list(islice(rows, size))):
            break
        places = order[[place for place, _ in batch]]
        asked = np.array([row for _, row in batch], np.float32), classes[places], folds[places]
        judge = judge or Judge(*asked, len(designs))
        judged += int(judge.can_judge(*asked[1:]).sum())
        for row, likeliest, sureness in judge.doubts(*asked):
            scan, label = int(scans[places[row]]), int(labels[places[row]])
            yield Found([scan], REASON, sureness / 2, int(designs[likeliest]), labels=[label])
    if rest := len(scans) - judged:
        inspection.leave_out(f"{rest:,} labels of small classes were checked by the matcher alone.")


def _dealt(
    inspection: Inspection, scans: Integers, classes: Integers, most: int
) -> tuple[Integers, NDArray[np.bool_]]:
    """Each scan's fold, and whether heads learn from it. A class's documents go round the folds."""
    fold_of: dict[int, int] = {}
    documents, seen = Counter[int](), Counter[int]()
    folds, is_sampled = [], []
    for scan, number in zip(scans.tolist(), classes.tolist(), strict=True):
        if (document := inspection.kin.get(scan, scan)) not in fold_of:
            fold_of[document] = (number + documents[number]) % FOLDS
            documents[number] += 1
        seen[number] += 1
        folds.append(fold_of[document])
        is_sampled.append(seen[number] <= most)
    return np.array(folds), np.array(is_sampled)
