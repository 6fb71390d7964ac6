from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.autolabel.bound import least_right

DRAWS = 20_000


@pytest.mark.parametrize(("population", "drawn"), [(180_000, 400), (3000, 400), (500, 60)])
def test_it_holds_as_often_as_it_claims_and_is_not_timid(population, drawn):
    rng, held = np.random.default_rng(1), []
    for share_wrong in [0.002, 0.0078, 0.012, 0.02, 0.05, 0.2]:
        wrong = round(share_wrong * population)
        found = Counter(rng.hypergeometric(wrong, population - wrong, drawn, DRAWS).tolist())
        true = (
            n for k, n in found.items() if least_right(population, drawn, k) <= population - wrong
        )
        held.append(sum(true) / DRAWS)
    # Three standard errors of the simulation are allowed for.
    assert 0.945 <= min(held) <= 0.97


def test_400_without_a_fault_show_that_over_99_point_2_percent_are_right():
    # The textbook limit for drawing with replacement is 0.05 ** (1 / 400).
    assert least_right(180_000, 400, 0) / 180_000 == pytest.approx(0.05 ** (1 / 400), abs=2e-5)


@given(st.integers(1, 300), st.data())
def test_it_lies_between_what_was_seen_and_what_is_possible(population, data):
    drawn = data.draw(st.integers(1, population))
    wrong = data.draw(st.integers(0, drawn))
    assert drawn - wrong <= least_right(population, drawn, wrong) <= population - wrong
