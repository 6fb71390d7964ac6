"""The fictional catalog: issuers, their designs, and later versions of some."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count as count_up
from itertools import islice, product
from string import ascii_uppercase

from classifier.vision.specimens.chance import stream, word

# ISO 3166 leaves QMA to QZZ to its users, so these never name a real country.
ISSUERS = ["Q" + "".join(pair) for pair in product(ascii_uppercase[12:], ascii_uppercase)]
STATES = ["Republic", "Kingdom", "Federation", "Commonwealth", "Principality", "Union"]
ENDINGS = ["avia", "oria", "mark", "land", "esia", "onia", "ara", "heim", "ovia", "essa"]
# PRADO's category letter, and the title.
KINDS = [
    ("B", "Identity card"),
    ("A", "Passport"),
    ("F", "Driving licence"),
    ("H", "Residence permit"),
]
DESIGNS_PER_ISSUER = 3
VERSION_EVERY = 5


@dataclass(frozen=True)
class SpecimenDesign:
    """Versions of a design share its `seed`, and so all but a few details of its look."""

    code: str
    title: str
    issuer: str
    issuer_name: str
    first_issued: date
    sides: tuple[str, ...]
    seed: int
    version: int = 1

    @property
    def category(self) -> str:
        return self.code[4]

    @property
    def is_passport(self) -> bool:
        return self.category == "A"


def make_designs(count: int, seed: int = 0) -> list[SpecimenDesign]:
    """The first `count` designs of an endless catalog. Another seed gives other looks."""
    return list(islice(_catalog(seed), count))


def _catalog(seed: int) -> Iterator[SpecimenDesign]:
    series: Counter[str] = Counter()
    for number in count_up():
        rng = stream("design", seed, number)
        # A stride that shares no factor with the list's length visits every issuer.
        issuer = ISSUERS[number // DESIGNS_PER_ISSUER * 27 % len(ISSUERS)]
        category, title = KINDS[number % len(KINDS)]
        prefix = f"{issuer}-{category}O"
        series[prefix] += 1
        design = SpecimenDesign(
            code=f"{prefix}-{series[prefix]:02}001",
            title=title,
            issuer=issuer,
            issuer_name=_issuer_name(issuer, seed),
            first_issued=date(2006, 1, 1) + timedelta(rng.randrange(4400)),
            sides=("verso",) if category == "A" else ("recto", "verso"),
            seed=rng.getrandbits(48),
        )
        yield design
        if number % VERSION_EVERY == 0 or number == 1:
            later = design.first_issued + timedelta(rng.randrange(700, 2000))
            yield replace(design, code=design.code[:-1] + "2", first_issued=later, version=2)


def _issuer_name(issuer: str, seed: int) -> str:
    rng = stream("country", seed, issuer)
    stem = word(rng, 1).rstrip("lnrs") + rng.choice(["ld", "rv", "nd", "sk", "nt", "rn", "lv"])
    return f"{rng.choice(STATES)} of {(stem + rng.choice(ENDINGS)).capitalize()}"
