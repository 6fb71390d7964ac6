"""What callers tell the matcher, and what it answers."""

from dataclasses import dataclass

from idcurate.core.geometry import Quad


@dataclass(frozen=True)
class Entry:
    """What is known of a reference. `year` is when its design was first issued."""

    design: int
    issuer: str = ""
    category: str = ""
    year: int | None = None


@dataclass(frozen=True)
class Hints:
    """What is believed of a scan. `year` is when its document was issued.

    `category` has a letter for each that it may be of.
    """

    issuer: str = ""
    category: str = ""
    year: int | None = None

    def allow(self, entry: Entry) -> bool:
        """Whether nothing known of the entry contradicts the hints."""
        return not (
            (self.issuer and entry.issuer and self.issuer != entry.issuer)
            or (self.category and entry.category and entry.category not in self.category)
            or (self.year and entry.year and self.year < entry.year)
        )


NO_HINTS = Hints()


@dataclass(frozen=True)
class Candidate:
    """A design, by its best reference. A higher `score` is better; 1 is a perfect copy."""

    reference: int
    design: int
    probability: float
    score: float
    quad: Quad | None


@dataclass(frozen=True)
class Match:
    """One document. `twins` says that nothing visible separates the best designs."""

    candidates: list[Candidate]
    known: bool
    quad: Quad | None
    twins: bool
