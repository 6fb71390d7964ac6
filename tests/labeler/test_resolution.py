from hypothesis import given
from hypothesis import strategies as st

from labeler.models import Label, State
from labeler.resolution import resolve

row = st.fixed_dictionaries(
    {
        "user_id": st.integers(1, 3),
        "design_id": st.integers(1, 2),
        "side": st.sampled_from(["", "recto"]),
        "is_ruling": st.sampled_from([False, False, False, True]),
    }
)
histories = st.lists(row, max_size=6).map(
    lambda rows: [Label(pk=n, **r) for n, r in enumerate(rows, 1)]
)
wanted = st.integers(1, 2)


@given(histories, row, wanted)
def test_an_undo_restores_what_held_before(history, fields, wanted):
    undone = [*history, Label(pk=90, **fields), Label(pk=91, kind="undo", cancels_id=90)]
    assert resolve(undone, wanted) == resolve(history, wanted)


@given(histories, row, wanted)
def test_an_answer_on_a_gold_scan_decides_nothing(history, fields, wanted):
    assert resolve([*history, Label(pk=90, is_trial=True, **fields)], wanted) == resolve(
        history, wanted
    )


@given(histories.filter(bool), wanted)
def test_no_method_overwrites_a_checked_label(history, wanted):
    assert resolve([*history, Label(pk=90, design_id=9, checked=False)], wanted) == resolve(
        history, wanted
    )


@given(histories)
def test_in_the_overlap_a_label_needs_a_ruling_or_two_who_agree(history):
    state, label = resolve(history, 2)
    latest = {each.user_id: each.design_id for each in history}
    if not any(each.is_ruling for each in history):
        assert (label is not None) == (len(latest) > 1 and len(set(latest.values())) == 1)
        assert (state == State.CONFLICT) == (len(set(latest.values())) > 1)
    else:
        assert label.is_ruling
