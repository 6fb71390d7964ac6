"""From each place's probabilities to a zone's text, by its format's grammar and check digits."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.vision.mrz.cells import Floats
from classifier.vision.mrz.formats import FILLER, SYMBOLS, Format, check_digit

# Where the grammar rules one out, or the font draws both alike, the other is likely.
LOOK_ALIKE = {"0O": 0.02, **dict.fromkeys(["0D", "0Q", "1I", "2Z", "5S", "8B"], 0.001)}
# Where both may stand, an O is this rare beside a 0: issuers avoid it.
RARE_O = 0.05
# Of the probability that a place is hidden, the share that counts against its best symbol.
HIDDEN_WEIGHT = 0.3
# A check digit may pick a symbol that is this likely beside the best, and change so many.
LEAST_ODDS, MOST_CHANGES, MOST_TRIED = 0.02, 3, 10
# The odds that another text was printed, which would pass the check digits too.
MOST_RISK = 0.08
# Of a place that no check digit covers, among the symbols that it may hold.
LEAST_SURE = 0.7
# Of all that a place may hold together. With less, the zone is not of this format.
LEAST_FITTING = 0.0003
RESIDUES = np.array([int(check_digit(symbol)) for symbol in SYMBOLS])


class Decoded(NamedTuple):
    format: Format
    text: str
    valid: bool
    # The logarithm of its probability.
    score: float

    @property
    def lines(self) -> list[str]:
        width = self.format.width
        return [self.text[start : start + width] for start in range(0, len(self.text), width)]


def decode(format: Format, probabilities: Floats) -> Decoded | None:
    """A row for each place, and a column for each of SYMBOLS. None where it would be a guess."""
    odds = probabilities @ _confusion() * _allowed(format)
    _favour_fillers(format, odds)
    likeliest, is_checked = odds.max(axis=1), _is_checked(format)
    if likeliest.min() < LEAST_FITTING:
        return None
    hidden = HIDDEN_WEIGHT * (1 / probabilities.sum(axis=1) - 1).clip(0)
    totals = odds.sum(axis=1) * (1 + hidden)
    is_unsure = likeliest < LEAST_SURE * totals
    if (is_unsure & ~is_checked).any():
        return None
    text = "".join(SYMBOLS[each] for each in odds.argmax(axis=1))
    for trial in _trials(text, odds / likeliest[:, None] * is_checked[:, None]):
        if format.is_valid(trial):
            chosen = np.array([*map(SYMBOLS.index, trial)])
            score = float(np.log(odds[np.arange(len(trial)), chosen]).sum())
            risk = _risk((odds / totals[:, None])[is_checked], chosen[is_checked])
            return Decoded(format, trial, True, score) if risk < MOST_RISK else None
    return None if is_unsure.any() else Decoded(format, text, False, float(np.log(likeliest).sum()))


def _trials(text: str, odds: Floats) -> Iterator[str]:
    """The text, and then its likeliest variants. `odds` are beside each place's best symbol."""
    yield text
    is_rival = (odds >= LEAST_ODDS) & (odds < 1)
    rivals = sorted(
        ((odds[at, n], at, SYMBOLS[n]) for at, n in np.argwhere(is_rival)), reverse=True
    )
    sets = (each for n in range(MOST_CHANGES) for each in combinations(rivals[:MOST_TRIED], n + 1))
    for changes in sorted(sets, key=lambda each: -math.prod(change[0] for change in each)):
        changed = {place: symbol for _, place, symbol in changes}
        yield "".join(changed.get(place, symbol) for place, symbol in enumerate(text))


def _risk(shares: Floats, chosen: NDArray[np.int64]) -> float:
    """One wrong symbol passes if it has the same residue. Of texts with more, one in ten does."""
    own = shares[np.arange(len(chosen)), chosen]
    rivals = (1 - own) / own
    same_residue = (shares * (RESIDUES[chosen, None] == RESIDUES)).sum(axis=1) / own - 1
    return float(same_residue.sum() + (np.prod(1 + rivals) - 1 - rivals.sum()) / 10)


def _favour_fillers(format: Format, odds: Floats) -> None:
    """Nothing follows three fillers in a name, and a spoiled filler can pass for a K."""
    filler = SYMBOLS.index(FILLER)
    for name, at in format.parts:
        if name in ("names", "surname"):
            own = odds[at]
            ended = "".join(SYMBOLS[each] for each in own.argmax(axis=1)).find(3 * FILLER)
            if ended >= 0:
                own[ended:, :filler] *= 0.02


@cache
def _confusion() -> Floats:
    matrix = np.eye(len(SYMBOLS), dtype=np.float32)
    for pair, share in LOOK_ALIKE.items():
        one, other = map(SYMBOLS.index, pair)
        matrix[one, other] = matrix[other, one] = share
    return matrix


@cache
def _allowed(format: Format) -> Floats:
    allowed = np.array([[symbol in each for symbol in SYMBOLS] for each in format.alphabets], float)
    allowed[allowed[:, SYMBOLS.index("0")] > 0, SYMBOLS.index("O")] *= RARE_O
    return allowed


@cache
def _is_checked(format: Format) -> NDArray[np.bool_]:
    lengths = [at.stop - at.start for _, at in format.parts]
    return np.repeat([name in format.checked for name, _ in format.parts], lengths)
