from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from labeler.splits import SPLITS, Member, assign_splits

seeds = st.integers(0, 1000)
members = st.lists(
    st.tuples(st.integers(0, 3), st.integers(0, 15), st.sampled_from(["", "", *SPLITS])),
    max_size=40,
).map(lambda rows: [Member(scan, *row) for scan, row in enumerate(rows)])


def singles(designs, first=0):
    return [Member(n, design, n, "") for n, design in enumerate(designs, first)]


@given(
    sizes=st.lists(st.integers(10, 80), min_size=1, max_size=4),
    seed=seeds,
    shares=st.sampled_from([(60, 20, 20), (80, 10, 10), (34, 33, 33)]),
)
def test_each_class_is_dealt_in_the_shares(sizes, seed, shares):
    designs = [design for design, size in enumerate(sizes) for _ in range(size)]
    splits = assign_splits(singles(designs), seed, shares)
    counts = Counter((designs[scan], split) for scan, split in splits.items())
    for design, size in enumerate(sizes):
        for split, share in zip(SPLITS, shares, strict=True):
            assert abs(counts[design, split] - share * size / 100) < 1


def test_the_seed_and_not_the_order_of_import_decides():
    scans = singles([0] * 50)
    assert assign_splits(scans, 1) == assign_splits(scans[::-1], 1) != assign_splits(scans, 2)


@given(members, seeds)
def test_new_scans_fill_the_gaps_of_a_class_first(members, seed):
    splits = assign_splits(members, seed)
    settled = [m._replace(split=splits[m.group]) for m in members]
    gaps = [d for d in range(4) for _ in set(SPLITS) - {m.split for m in settled if m.design == d}]
    grown = settled + singles(gaps, first=100)
    splits = assign_splits(grown, seed)
    assert len({(m.design, splits[m.group]) for m in grown}) == 4 * len(SPLITS)


def test_a_new_document_fills_the_gap_of_any_of_its_classes():
    old = [(0, "train"), (0, "validation"), (0, "test"), (1, "train"), (1, "validation")]
    members = [Member(n, design, n, split) for n, (design, split) in enumerate(old)]
    assert assign_splits([*members, Member(8, 0, 8, ""), Member(9, 1, 8, "")], 0)[8] == "test"


@given(members, seeds)
def test_nothing_that_was_trained_on_is_scored_later(members, seed):
    splits = assign_splits(members, seed)
    assert all(SPLITS.index(splits[m.group]) <= SPLITS.index(m.split) for m in members if m.split)


@given(members, seeds, seeds)
def test_a_scan_keeps_its_split_under_any_seed(members, seed, later_seed):
    splits = assign_splits(members, seed)
    assert assign_splits([m._replace(split=splits[m.group]) for m in members], later_seed) == splits
