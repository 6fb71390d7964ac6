"""Compare a catalog with what the made-up site holds, through the catalog's archive."""

import hashlib
import json
import zipfile
from pathlib import Path
from typing import IO, Any

from benchmarks.prado_site import PradoSite
from benchmarks.prado_site_designs import (
    BOOKLET,
    CARD,
    CATEGORIES,
    TYPES,
    Country,
    Document,
    fields_of,
    picture,
    validity_of,
)
from benchmarks.prado_site_pages import CREDIT

Entry = dict[str, Any]


def entries_in(archive: Path | IO[bytes]) -> dict[str, Entry]:
    with zipfile.ZipFile(archive) as opened:
        designs = json.loads(opened.read("idcurate-catalog.json"))["designs"]
    return {design["code"]: design for design in designs}


def true_entries(site: PradoSite) -> dict[str, Entry]:
    return {
        document.code: _entry(country, document, site.generated)
        for country in site.countries
        for document in country.documents
    }


def _entry(country: Country, document: Document, generated: str) -> Entry:
    day, references, further = document.first_issued, [], []
    for side in document.sides:
        if which := (BOOKLET | CARD).get(side.name):
            references.append(_picture(side.number, side.name, side=which, is_thumbnail=False))
        else:
            context = {"section": side.name, "light": "", "remark": ""}
            further.append(_picture(side.number, side.name, is_feature=False, **context))
        for feature in side.features:
            context = {"section": side.name, "light": feature.light, "remark": feature.remark}
            further += [
                _picture(n, feature.name, is_feature=True, **context) for n in feature.numbers
            ]
    return {
        "code": document.code,
        "title": document.title,
        "issuer": country.code,
        "issuer_name": country.name,
        "category": document.category,
        "category_name": CATEGORIES[document.category],
        "type": document.type,
        "type_name": TYPES[document.type],
        "year": day.year if day else None,
        "first_issued": day.isoformat() if day else None,
        "details": true_details(country, document, generated),
        "withdrawn": False,
        "retired": False,
        "merged_into": None,
        "references": references,
        "detail_pictures": further,
    }


def true_details(country: Country, document: Document, generated: str) -> list[Entry]:
    sections = [("", fields_of(country, document))]
    if validity := validity_of(document):
        sections.append(("Validity", validity))
    if document.remark:
        sections[-1][1].append(["", document.remark])
    for side in document.sides:
        fields = []
        for feature in side.features:
            pairs = [["Security features", feature.name], ["Light", feature.light]]
            fields += [pair for pair in [*pairs, ["", feature.remark]] if pair[1]]
        sections.append((side.name, fields))
    sections.append(("", [["", CREDIT], ["Document generated on", generated]]))
    return [{"heading": heading, "fields": fields} for heading, fields in sections]


def _picture(number: int, caption: str, **rest: object) -> Entry:
    file = f"pictures/{hashlib.sha256(picture(number)).hexdigest()}"
    return {"file": file, "number": str(number), "caption": caption, **rest}
