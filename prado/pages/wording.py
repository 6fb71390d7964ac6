"""The English site's labels and names, and how it writes values."""

import re
from datetime import date, datetime

from prado.dates import PRADOS_UNKNOWN_DATE

FIRST_ISSUED, FEATURE, LIGHT = "first issued on", "security features", "light"
GENERATED = "document generated on"
FREE_TEXT = {"legal status / main purpose", "validity-additional information"}

_DATE, _NUMBER, _YES_OR_NO, _LETTERED = r"\d+/\d+/\d+", r"\d.{0,30}", "yes|no", r"\w - .*"
# A value's form tells it from the remark that follows an empty field.
VALUE_FORMS = {
    label: re.compile(form, re.I)
    for label, form in {
        "document category": _LETTERED,
        "document type": _LETTERED,
        "document version number": _NUMBER,
        FIRST_ISSUED: _DATE,
        "not valid after": _DATE,
        "valid": _YES_OR_NO,
        "format width (mm)": _NUMBER,
        "format height (mm)": _NUMBER,
        "number of pages": _NUMBER,
        "maximum validity": _NUMBER,
        "minimum age for validity": _NUMBER,
        "maximum age for validity": _NUMBER,
        "extension is possible": _YES_OR_NO,
        "total prolongation period": _NUMBER,
        "extension period": _NUMBER,
        LIGHT: r"(normal|oblique|transmitted|uv|ir|infra|co-?axial)\b.{0,30}",
        GENERATED: r"\d.*",
    }.items()
}
_LABELS = [
    *("title", "issuing country", "overall construction", "external reference number"),
    *("validity qualifier", FEATURE, *sorted(FREE_TEXT), *VALUE_FORMS),
]
LABEL = re.compile(rf"(?P<label>{'|'.join(map(re.escape, _LABELS))}) ?: ?(?P<value>.*)", re.I)

_SIDE_NAME = re.compile(
    r"(integrated biodata card - )?(recto|verso)( - identity| \(identity\))?"
    r"|((outside|inside) )?((front|back) )?cover|biodata page|inner page(s|\(s\))?",
    re.I,
)
_FEATURE_NAME = re.compile(
    r"uv feature|ovd\b.*|printing technique|substrate|facial image|(personal|biographical) data"
    r"|numbering|electronic data|additional safeguard",
    re.I,
)
CREDIT = re.compile(r"©|\b(provided by|contribut|courtesy|credit|source)", re.I)
ISSUER = re.compile(r"(?P<code>[A-Z]{3}) [-–] (?P<name>[^•]+)(•.*)?")


def is_label(text: str) -> bool:
    return text.lower() in _LABELS


def names_side(name: str) -> bool:
    return bool(_SIDE_NAME.fullmatch(name))


def names_feature(name: str) -> bool:
    return bool(_FEATURE_NAME.fullmatch(name))


def side_of(name: str) -> str:
    """A passport's recto is its cover and its verso the data page. Other pages are neither."""
    name = name.lower()
    if name.startswith("recto") or name in ("cover", "front cover", "outside front cover"):
        return "recto"
    is_data_page = name.startswith(("biodata page", "integrated biodata card - recto"))
    return "verso" if is_data_page or name.startswith("verso") else ""


def is_same_side(name: str, other: str) -> bool:
    return (side_of(name) or name.lower()) == (side_of(other) or other.lower())


def issuer_name_in(text: str, code: str) -> str:
    """`SWE - Sweden • SVERIGE •` gives Sweden."""
    found = ISSUER.fullmatch(text)
    return found["name"].strip() if found and found["code"] == code[:3] else ""


def name_after(letter: str, text: str) -> str:
    """`B - Identity card` gives Identity card."""
    found = re.fullmatch(rf"{letter} [-–] (.+)", text.strip())
    return found[1] if letter and found else ""


def date_in(text: str) -> date | None:
    try:
        day = datetime.strptime(text, "%d/%m/%Y").date()
    except ValueError:
        return None
    return None if day == PRADOS_UNKNOWN_DATE else day
