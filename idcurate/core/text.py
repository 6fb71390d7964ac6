"""Users' text: comparing it the way people expect, and keeping it text."""

import unicodedata


def same_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing or Unicode composition."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def search_key(text: str) -> str:
    """As `same_key`, and without accents."""
    letters = unicodedata.normalize("NFKD", same_key(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def decoded_names(names: list[bytes]) -> list[str]:
    """An archive's names, all in UTF-8 or in one of the code pages that Windows writes them in."""
    from charset_normalizer import from_bytes  # slow to import

    sample = b"\n".join(name for name in names if not name.isascii())
    best = from_bytes(sample, cp_isolation=["utf_8", "cp850", "cp866", "gb18030"]).best()
    return [name.decode(best.encoding if best else "cp850", "replace") for name in names]


def inert_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")) else text
