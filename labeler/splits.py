"""Deal scans into train, validation and test, in the same shares within each class."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from labeler.models import Split
from labeler.models.snapshots import DEFAULT_SHARES

SPLITS: list[str] = Split.values
TRAIN, _, TEST = SPLITS


class Member(NamedTuple):
    """Without a design, it counts towards no class and only ties its group to its split."""

    scan: int
    design: int | None
    group: int
    split: str
    for_testing: bool = False
    automatic: bool = False


def assign_splits(
    members: Iterable[Member], seed: int, shares: Sequence[int] = DEFAULT_SHARES
) -> dict[int, str]:
    """A split for each group that has one already or has a design. A scan keeps the split it has.

    Where a group's scans have different splits, all take the earliest, so that nothing that
    was trained on is ever scored. Only `for_testing` moves a group the other way. Automatic
    labels say nothing of a model's accuracy, so a new group with no other goes to train.
    """
    splits: dict[int, str] = {}
    flagged: set[int] = set()
    checked: defaultdict[int, list[int]] = defaultdict(list)
    automatic: set[int] = set()
    for each in members:
        if each.for_testing:
            flagged.add(each.group)
        if each.split:
            splits[each.group] = min(each.split, splits.get(each.group, TEST), key=SPLITS.index)
        if each.design is not None and each.automatic:
            automatic.add(each.group)
        elif each.design is not None:
            checked[each.group].append(each.design)
    splits |= dict.fromkeys(flagged, TEST)

    classes = _Classes(shares)
    for group in checked.keys() & splits.keys():
        classes.add(checked[group], splits[group])
    new = sorted(checked.keys() - splits.keys())
    random.Random(seed).shuffle(new)
    # Groups of several classes and large ones come first, so that the others can even out.
    new.sort(key=lambda group: (len(set(checked[group])), len(checked[group])), reverse=True)
    for group in new:
        splits[group] = classes.neediest(checked[group])
        classes.add(checked[group], splits[group])
    return dict.fromkeys(automatic, TRAIN) | splits


class _Classes:
    """How many scans of each design each split has so far."""

    def __init__(self, shares: Sequence[int]) -> None:
        self._shares = [share / sum(shares) for share in shares]
        self._sizes: defaultdict[int, list[int]] = defaultdict(lambda: [0] * len(SPLITS))

    def add(self, designs: list[int], split: str) -> None:
        for design in designs:
            self._sizes[design][SPLITS.index(split)] += 1

    def neediest(self, designs: list[int]) -> str:
        """The split that lacks the most of these classes, and then falls shortest of its share."""
        needs = [(0, 0.0)] * len(SPLITS)
        for design in set(designs):
            sizes = self._sizes[design]
            total = sum(sizes) + designs.count(design)
            needs = [
                (gaps + (not size), shortfall + share * total - size)
                for (gaps, shortfall), share, size in zip(needs, self._shares, sizes, strict=True)
            ]
        return SPLITS[needs.index(max(needs))]
