"""Users' text: comparing it the way people expect, and keeping it text."""

import unicodedata


def same_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing or Unicode composition."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def search_key(text: str) -> str:
    """As `same_key`, and without accents."""
    letters = unicodedata.normalize("NFKD", same_key(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def inert_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")) else text
