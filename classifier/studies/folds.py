"""Which scans a study trains on and which it tests on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from classifier.methods.learning import Example
from classifier.vision.matcher import Hints


class Case(NamedTuple):
    """Scans of one `group` are of one document, or duplicates."""

    example: Example
    hints: Hints
    group: int


class Fold(NamedTuple):
    training: list[Case]
    test: list[Case]


def k_folds(cases: Sequence[Case], count: int, seed: int) -> list[Fold]:
    """Groups stay whole and designs are spread evenly. Too few groups give fewer folds."""
    by_group: defaultdict[int, list[Case]] = defaultdict(list)
    for case in cases:
        by_group[case.group].append(case)
    groups = Random(seed).sample(list(by_group.values()), len(by_group))
    tests: list[list[Case]] = [[] for _ in range(min(count, len(groups)))]
    sizes: Counter[tuple[int, int]] = Counter()
    # Large groups first, so that small ones can even out.
    for group in sorted(groups, key=len, reverse=True):
        design = group[0].example.design
        *_, fold = min((sizes[n, design], len(test), n) for n, test in enumerate(tests))
        tests[fold] += group
        sizes.update((fold, case.example.design) for case in group)
    return [
        Fold([case for other in tests if other is not test for case in other], test)
        for test in tests
    ]


def thinned(cases: Sequence[Case], each: int, seed: int) -> list[Case]:
    """At most `each` of a design. Those of a smaller number are among those of a larger."""
    met: Counter[int] = Counter()
    kept = []
    for case in Random(seed).sample(cases, len(cases)):
        met[case.example.design] += 1
        if met[case.example.design] <= each:
            kept.append(case)
    return kept
