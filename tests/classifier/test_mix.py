from hypothesis import given
from hypothesis import strategies as st

from classifier.methods.base import ranked
from classifier.methods.mix import mixed


def answer(probabilities, twins=False):
    guesses = [{"design": design, "probability": share} for design, share in probabilities.items()]
    return ranked(guesses, 5, None, twins)


answers = st.dictionaries(st.integers(0, 7), st.floats(0, 1), max_size=5).map(
    lambda shares: answer({k: v / max(1, sum(shares.values())) for k, v in shares.items()})
)


@given(answers, answers)
def test_the_mix_is_a_ranked_distribution(matched, predicted):
    shares = [guess["probability"] for guess in mixed(matched, predicted, 5)["candidates"]]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) <= 1.001


def test_the_cnn_settles_a_close_call():
    assert mixed(answer({1: 0.55, 2: 0.45}), answer({2: 0.95}), 5)["candidates"][0]["design"] == 2


def test_the_cnn_alone_puts_a_design_first_but_does_not_name_it():
    result = mixed(answer({1: 0.01}), answer({2: 1.0}), 5)
    assert (result["candidates"][0]["design"], result["known"]) == (2, False)


def test_identical_references_keep_sharing_the_probability():
    twins = answer({1: 0.5, 2: 0.5}, twins=True)
    assert mixed(twins, answer({2: 0.99}), 5) == twins
