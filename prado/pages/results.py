"""What a page says. Addresses are resolved against the page's own, where that is known."""

from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from typing import TypedDict


class Kind(Enum):
    SIDE = auto()  # a whole side in ordinary light
    FEATURE = auto()
    UNKNOWN = auto()  # a person has to look


class Section(TypedDict):
    heading: str
    # Pairs of label and value. A remark has an empty label.
    fields: list[list[str]]


@dataclass(frozen=True)
class ParsedPicture:
    number: str
    url: str = ""
    is_thumbnail: bool = False
    kind: Kind = Kind.SIDE
    caption: str = ""
    side: str = ""
    section: str = ""
    light: str = ""
    remark: str = ""


@dataclass(frozen=True)
class ParsedDesign:
    """From its document page, or without `details` from its entry in a list."""

    code: str
    url: str = ""
    title: str = ""
    issuer_name: str = ""
    category_name: str = ""
    type_name: str = ""
    first_issued: date | None = None
    details: list[Section] = field(default_factory=list)
    pictures: list[ParsedPicture] = field(default_factory=list)


@dataclass(frozen=True)
class Listing:
    """A list of documents, or an issuer's page that leads to lists. Empty proves nothing."""

    designs: list[ParsedDesign]
    further_pages: list[str]
    # The issuer's other lists, by category and type.
    other_lists: list[str]
    # False where it names a document that it has no recognisable link to.
    is_understood: bool


@dataclass(frozen=True)
class Issuer:
    code: str
    name: str
    url: str
    count: int | None


@dataclass(frozen=True)
class IssuerList:
    issuers: list[Issuer]


Page = IssuerList | Listing | ParsedDesign
