"""The layouts of ICAO Doc 9303, and that of the French identity card from before 2021.

Places count through a zone's lines as if they were one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, pairwise
from string import ascii_uppercase, digits

FILLER = "<"
SYMBOLS = digits + ascii_uppercase + FILLER
LETTERS, DIGITS = ascii_uppercase + FILLER, digits + FILLER
# Each looks like another that leaves the check digit as it is.
SAME_DIGIT = {"G": "6", "S": "8", "L": "1"}
ALPHABETS = {
    **dict.fromkeys(["code", "issuer", "nationality", "names", "surname", "given_names"], LETTERS),
    **dict.fromkeys(["birth_date", "expiry_date", "check", "composite"], DIGITS),
    "sex": "MFX<",
}
# The composite check digit covers these, with their own.
COMPOSED = {"number", "birth_date", "expiry_date", "optional", "optional_2", "check"}


def check_digit(text: str) -> str:
    values = (0 if symbol == FILLER else int(symbol, 36) for symbol in text)
    return str(sum(value * weight for value, weight in zip(values, cycle((7, 3, 1)))) % 10)


@dataclass(frozen=True)
class Format:
    name: str
    width: int
    # Each part's name and length, in order. A `check` is of the part before it.
    layout: str
    # What each of its first places may hold.
    opening: tuple[str, ...]
    composes_all: bool = False

    @cached_property
    def parts(self) -> list[tuple[str, slice]]:
        parts, start = [], 0
        for name, _, length in (part.partition(":") for part in self.layout.split()):
            parts.append((name, slice(start, start := start + int(length or 1))))
        return parts

    @property
    def height(self) -> int:
        return len(self.alphabets) // self.width

    @cached_property
    def alphabets(self) -> list[str]:
        """By place."""
        own = [
            ALPHABETS.get(name, SYMBOLS)
            for name, at in self.parts
            for _ in range(at.start, at.stop)
        ]
        return [*self.opening, *own[len(self.opening) :]]

    @cached_property
    def checked(self) -> set[str]:
        """The parts that some check digit covers."""
        names = [name for name, _ in self.parts]
        own = {before for before, name in pairwise(names) if name == "check"}
        return own | {"check"} | (COMPOSED | {"composite"} if "composite" in names else set())

    def is_valid(self, text: str) -> bool:
        return all(
            digit == check_digit(covered) or (digit == FILLER and not covered.strip(FILLER))
            for covered, digit in self._checks(text)
        )

    def fields(self, text: str) -> dict[str, str]:
        """Dates stay YYMMDD, since a zone does not say the century."""
        found = {name: text[at] for name, at in self.parts if name not in ("check", "composite")}
        if long := self._long_number(text):
            found["number"], _, found["optional"] = long
        if "names" in found:
            found["surname"], _, found["given_names"] = found.pop("names").partition(2 * FILLER)
        return {name: " ".join(own.replace(FILLER, " ").split()) for name, own in found.items()}

    def unconfirmed(self, text: str) -> list[str]:
        """The fields that could be misread although all check digits pass."""
        doubtful = {*SAME_DIGIT, *SAME_DIGIT.values()}
        return [
            name
            for name, value in self.fields(text).items()
            if name not in self.checked or (name not in ALPHABETS and doubtful & set(value))
        ]

    def _checks(self, text: str) -> Iterator[tuple[str, str]]:
        """What is covered, and its digit."""
        long = self._long_number(text)
        for (before, own), (name, at) in pairwise(self.parts):
            if name == "check" and before == "number" and long:
                number, digit, _ = long
                # Some issuers count the filler that stands in the digit's place.
                with_filler = f"{number[:9]}{FILLER}{number[9:]}"
                yield with_filler if check_digit(with_filler) == digit else number, digit
            elif name == "check":
                yield text[own], text[at]
            elif name == "composite":
                composed = (text[part] for each, part in self.parts if each in COMPOSED)
                yield text[: at.start] if self.composes_all else "".join(composed), text[at]

    def _long_number(self, text: str) -> tuple[str, str, str] | None:
        """It runs on into the optional data, and ends in its digit. Then what is left of that."""
        places = dict(self.parts)
        if self.name not in ("TD1", "TD2") or text[places["number"].stop] != FILLER:
            return None
        more, _, rest = text[places["optional"]].partition(FILLER)
        return (text[places["number"]] + more[:-1], more[-1], rest) if len(more) > 1 else None


_DATES = "birth_date:6 check sex expiry_date:6 check"
_TWO_LINES = "code:2 issuer:3 names:{} number:9 check nationality:3 " + _DATES
_NO_VISA = (ascii_uppercase.replace("V", ""),)
FORMATS = [
    Format(
        "TD1",
        30,
        f"code:2 issuer:3 number:9 check optional:15 {_DATES} nationality:3 optional_2:11 "
        "composite names:30",
        (ascii_uppercase, SYMBOLS),
    ),
    Format("TD2", 36, f"{_TWO_LINES.format(31)} optional:7 composite", _NO_VISA),
    Format("TD3", 44, f"{_TWO_LINES.format(39)} optional:14 check composite", _NO_VISA),
    Format("MRV-A", 44, f"{_TWO_LINES.format(39)} optional:16", ("V",)),
    Format("MRV-B", 36, f"{_TWO_LINES.format(31)} optional:8", ("V",)),
    Format(
        "FRA",
        36,
        "code:2 issuer:3 surname:25 office:6 number:12 check given_names:14 birth_date:6 check "
        "sex composite",
        tuple("IDFRA"),
        composes_all=True,
    ),
]
