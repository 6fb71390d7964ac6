"""Deal scans into train, validation and test: 60/20/20 within each class."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from labeler.models import Split

SHARES: dict[str, float] = {Split.TRAIN: 0.6, Split.VALIDATION: 0.2, Split.TEST: 0.2}


class Member(NamedTuple):
    scan: int
    design: int
    group: Hashable
    split: str
    for_testing: bool = False


def assign_splits(members: Iterable[Member], seed: int) -> dict[int, str]:
    """A split for each scan. A group stays together, and a scan keeps the split it has.

    Where a group's scans have different splits, all take the earliest, so that nothing that
    was trained on is ever scored. Only `for_testing` moves a group the other way.
    """
    by_group: defaultdict[Hashable, list[Member]] = defaultdict(list)
    for member in sorted(members, key=lambda member: member.scan):
        by_group[member.group].append(member)
    groups = list(by_group.values())
    random.Random(seed).shuffle(groups)
    # Groups that have a split count first. Then large ones, so that small ones can even out.
    groups.sort(key=lambda group: (not _kept_split(group), -len(group)))

    sizes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    splits = {}
    for group in groups:
        split = _kept_split(group) or _neediest(sizes[group[0].design], len(group))
        for member in group:
            splits[member.scan] = split
            sizes[member.design][split] += 1
    return splits


def _kept_split(group: list[Member]) -> str:
    if any(member.for_testing for member in group):
        return Split.TEST
    return next((split for split in SHARES if any(each.split == split for each in group)), "")


def _neediest(sizes: Counter[str], adding: int) -> str:
    total = sizes.total() + adding
    empty = [split for split in SHARES if not sizes[split]]
    return max(empty or SHARES, key=lambda split: SHARES[split] * total - sizes[split])
