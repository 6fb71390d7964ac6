from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from labeler.splits import SHARES, Member, assign_splits

seeds = st.integers(0, 1000)
members = st.lists(
    st.tuples(st.integers(0, 3), st.integers(0, 15), st.sampled_from(["", "", *SHARES])),
    max_size=40,
).map(lambda rows: [Member(scan, *row) for scan, row in enumerate(rows)])


@given(sizes=st.lists(st.integers(3, 80), min_size=1, max_size=4), seed=seeds)
def test_each_class_is_in_every_split_at_60_20_20(sizes, seed):
    designs = [design for design, size in enumerate(sizes) for _ in range(size)]
    splits = assign_splits([Member(n, design, n, "") for n, design in enumerate(designs)], seed)
    counts = Counter((designs[scan], split) for scan, split in splits.items())
    for design, size in enumerate(sizes):
        for split, share in SHARES.items():
            assert counts[design, split] >= 1
            assert abs(counts[design, split] - share * size) < 1


@given(members, seeds)
def test_a_document_stays_in_one_split(members, seed):
    splits = assign_splits(members, seed)
    assert len({(m.group, splits[m.scan]) for m in members}) == len({m.group for m in members})


@given(members, seeds)
def test_nothing_that_was_trained_on_is_scored_later(members, seed):
    splits, order = assign_splits(members, seed), list(SHARES)
    assert all(order.index(splits[m.scan]) <= order.index(m.split) for m in members if m.split)


@given(members, seeds, seeds)
def test_a_scan_keeps_its_split_under_any_seed(members, seed, later_seed):
    splits = assign_splits(members, seed)
    assert assign_splits([m._replace(split=splits[m.scan]) for m in members], later_seed) == splits
