"""Invented people, and their machine-readable zones (ICAO Doc 9303)."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from string import ascii_uppercase

from classifier.vision.mrz.formats import check_digit
from classifier.vision.specimens.chance import word


@dataclass(frozen=True)
class Holder:
    surname: str
    given_names: str
    sex: str
    born: date
    birthplace: str
    number: str
    issued: date
    expires: date
    address: str
    seed: int


def make_holder(rng: Random, earliest: date = date(2015, 1, 1)) -> Holder:
    issued = earliest + timedelta(rng.randrange(1500))
    return Holder(
        surname=word(rng, rng.randint(2, 3)).upper(),
        given_names=" ".join(word(rng).upper() for _ in range(rng.randint(1, 2))),
        sex=rng.choice("FM"),
        born=issued - timedelta(rng.randrange(18 * 366, 65 * 365)),
        birthplace=word(rng).upper(),
        number="".join(rng.choices(ascii_uppercase, k=2)) + f"{rng.randrange(10**7):07}",
        issued=issued,
        expires=issued + timedelta(3651),
        address=f"{rng.randint(1, 240)} {word(rng)} {rng.choice(['road', 'lane', 'quay'])}".upper(),
        seed=rng.getrandbits(48),
    )


def zone(holder: Holder, issuer: str, *, passport: bool) -> list[str]:
    """Two lines of 44 characters (TD3) for a passport, else three of 30 (TD1)."""
    name = f"{holder.surname}<<{holder.given_names}".replace(" ", "<")
    number, born, expires = (
        text + check_digit(text)
        for text in (holder.number, f"{holder.born:%y%m%d}", f"{holder.expires:%y%m%d}")
    )
    if passport:
        optional = _filled("", 14) + "0"
        composite = check_digit(number + born + expires + optional)
        return [
            _filled(f"P<{issuer}{name}", 44),
            f"{number}{issuer}{born}{holder.sex}{expires}{optional}{composite}",
        ]
    first = _filled(f"I<{issuer}{number}", 30)
    second = _filled(f"{born}{holder.sex}{expires}{issuer}", 29)
    return [
        first,
        second + check_digit(first[5:] + born + expires + second[18:]),
        _filled(name, 30),
    ]


def _filled(text: str, length: int) -> str:
    return text[:length].ljust(length, "<")
