"""What the made-up PRADO site holds: invented issuers, designs and pictures."""

import random
import string
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count, product

import numpy as np

from idcurate.core.pictures import encode_jpeg

ERAS = (2017, 2020, 2022, 2026)
CATEGORIES = {"A": "Passport", "B": "Identity card", "F": "Driving licence", "H": "Residence card"}
TYPES = {"O": "ordinary document", "D": "diplomatic", "": ""}
BOOKLET = {"Cover": "recto", "Biodata page": "verso"}
CARD = {"Recto - identity": "recto", "Verso": "verso"}
FEATURES = [("UV feature", ""), ("Substrate", "TRANSMITTED"), ("Printing technique", "NORMAL")]
TITLES = ["LAISSEZ-VOYAGER _ TRAVEL BOOK", "ΔΕΛΤΙΟ • CARD", "ПРОПУСК / PASS", "Kärtchen <A & B>"]


@dataclass
class Feature:
    name: str
    light: str
    remark: str
    numbers: list[int]


@dataclass
class Side:
    name: str
    number: int
    features: list[Feature] = field(default_factory=list)


@dataclass
class Document:
    code: str
    title: str
    first_issued: date | None
    sides: list[Side]
    purpose: str = ""
    remark: str = ""

    @property
    def category(self) -> str:
        return self.code[4]

    @property
    def type(self) -> str:
        return self.code.split("-")[1][1:]


@dataclass
class Country:
    code: str
    era: int
    documents: list[Document] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.code.title()}land"

    @property
    def heading(self) -> str:
        return f"{self.code} - {self.name} • RÉPUBLIQUE {self.code} •"


def make_countries(designs: int, per_issuer: int) -> list[Country]:
    """The eras take turns. ISO 3166 leaves codes from QMA to QZZ to private use."""
    chance, numbers = random.Random(designs), count(100_000)
    codes = ("Q" + "".join(end) for end in product("MNOPQRSTUVWXYZ", string.ascii_uppercase))
    countries: list[Country] = []
    for index in range(designs):
        if index % per_issuer == 0:
            countries.append(Country(next(codes), ERAS[len(countries) % len(ERAS)]))
        letters = chance.choice(list(CATEGORIES))
        letters += chance.choice(["O", "D", ""] if letters == "H" else ["O", "O", "D"])
        sides = [Side(name, next(numbers)) for name in (BOOKLET if letters[0] == "A" else CARD)]
        for side in sides:
            for name, light in chance.sample(FEATURES, chance.choice([0, 0, 1, 2])):
                shown = [next(numbers) for _ in range(chance.choice([0, 1, 1]))]
                remark = chance.choice(["", "Seen near the lower edge."])
                side.features.append(Feature(name, light, remark, shown))
        if chance.random() < 0.1:
            sides.append(Side("Fold-out leaf", next(numbers)))
        day = date(1990, 1, 1) + timedelta(chance.randrange(13_000))
        document = Document(
            f"{countries[-1].code}-{letters}-{index % per_issuer + 1:02}001",
            chance.choice(TITLES),
            None if chance.random() < 0.1 else day,
            sides,
            purpose=chance.choice(["", "Lets its holder wander.\nIt is handed out on request."]),
            remark=chance.choice(["", "Older copies are a shade paler."]),
        )
        countries[-1].documents.append(document)
    return countries


def picture(number: int, is_thumbnail: bool = False) -> bytes:
    blocks = np.random.default_rng(number).integers(0, 256, (4, 6, 3), np.uint8)
    scale = 8 if is_thumbnail else 16
    return encode_jpeg(blocks.repeat(scale, axis=0).repeat(scale, axis=1))


def fields_of(country: Country, document: Document) -> list[list[str]]:
    unknown = "01/01/1900" if country.era == 2026 else ""
    issued = f"{document.first_issued:%d/%m/%Y}" if document.first_issued else unknown
    return [
        ["Title", document.title],
        ["Issuing Country", country.heading],
        ["Document Category", f"{document.category} - {CATEGORIES[document.category]}"],
        ["Document type", document.type and f"{document.type} - {TYPES[document.type]}"],
        ["Document version number", document.code[-5:]],
        ["First Issued On" if country.era == 2017 else "First issued on", issued],
        ["Valid", "yes"],
        ["Legal status / main purpose", document.purpose],
        ["Format width (mm)", "86"],
        ["Number of pages", "32" if document.category == "A" else ""],
    ]


def validity_of(document: Document) -> list[list[str]]:
    fields = [["Maximum validity", "10 year(s)"], ["Extension is possible", "no"]]
    return fields if document.category in "AB" else []
