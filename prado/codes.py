"""Design codes: PRADO's grammar, and what a picture's file name says."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

from idcurate.core.errors import BadFileError, UsageError
from idcurate.core.text import same_key

# Labels that are not designs, so no design may have them as its code.
NOT_IN_CATALOG, NOT_A_DOCUMENT = "noprado", "nodocument"
MAX_CODE_LENGTH = 120
SIDE_WORDS = {"recto": "recto", "front": "recto", "verso": "verso", "back": "verso"}

PRADO_CODE = re.compile(r"(?P<issuer>[A-Z]{3})-(?P<category>[A-Z])(?P<type>[A-Z]?)-\d+", re.A)
_PRADO_STEM = re.compile(rf"(?P<code>{PRADO_CODE.pattern})(?P<rest>[_ ].*)?", re.A | re.I)
_NUMBER = re.compile(
    r"_(?P<number>\d{1,20})(?P<thumbnail>_thumb|_archived)?( ?\(\d+\))?", re.A | re.I
)
_SIDE_SUFFIX = re.compile(r"(?P<rest>.+)[_ -](?P<side>recto|verso)", re.I)


@dataclass(frozen=True)
class ReferenceName:
    code: str
    side: str
    # PRADO's image number.
    number: str = ""
    is_thumbnail: bool = False


def parse_reference_name(stem: str) -> ReferenceName:
    """`fra-ao-01001_123456` is of FRA-AO-01001; `staff_card_recto` is the recto of staff_card."""
    stem, side = unicodedata.normalize("NFC", stem).strip(), ""
    if sided := _SIDE_SUFFIX.fullmatch(stem):
        stem, side = sided["rest"].strip(), sided["side"].lower()
    if prado := _PRADO_STEM.fullmatch(stem):
        code = prado["code"].upper()
        if image := _NUMBER.fullmatch(prado["rest"] or ""):
            return ReferenceName(code, side, image["number"], bool(image["thumbnail"]))
        return ReferenceName(code, side)
    if same_key(stem) in (NOT_IN_CATALOG, NOT_A_DOCUMENT):
        raise BadFileError(f"'{stem}' is a label of its own and cannot name a design.")
    # A code becomes a folder in exports, and Keras passes over folders that start with a dot.
    if not stem or stem.startswith(".") or "\\" in stem or not stem.isprintable():
        raise BadFileError(
            "A code names a folder in exports, so it cannot start with a dot or hold a backslash."
        )
    if len(stem.encode()) > MAX_CODE_LENGTH:
        raise BadFileError(f"A design's code has at most {MAX_CODE_LENGTH} bytes.")
    return ReferenceName(stem, side)


def name_of_reference(path: PurePosixPath) -> ReferenceName:
    """A file that is called just `recto` or `back` is of the design that its folder names."""
    side = SIDE_WORDS.get(same_key(path.stem))
    if side and not path.parent.name:
        raise BadFileError("Its name has a side but no design. Call it CODE_recto or CODE_verso.")
    return parse_reference_name(f"{path.parent.name}_{side}" if side else path.stem)


def checked_code(code: str) -> str:
    """The code as it will be stored, if a picture's file name could also give it."""
    try:
        name = parse_reference_name(code)
    except BadFileError as error:
        raise UsageError(f"'{code}' cannot be a code. {error}") from error
    if name.side or "/" in code or len(name.code) < len(code.strip()):
        raise UsageError("A code holds no slash, and no side or number after it.")
    return name.code
