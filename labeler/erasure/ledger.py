"""A line for each erasure, in a file apart from the database, so that a restore can repeat them."""

import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from idcurate.core.errors import UsageError
from labeler.erasure.marks import Mark
from labeler.models import Erasure

FORMAT = 1


def append(erasure: Erasure) -> None:
    entry = {
        "format": FORMAT,
        "key": str(erasure.key),
        "created": erasure.created.isoformat(),
        "deletes": erasure.deletes,
        "marks": erasure.marks,
    }
    settings.LEDGER.parent.mkdir(parents=True, exist_ok=True)
    with settings.LEDGER.open("a") as file:
        # The break comes first, so that a line that a crash cut short spoils no other.
        file.write(f"\n{json.dumps(entry)}")
        file.flush()
        os.fsync(file.fileno())


def read(path: Path) -> list[Erasure]:
    """Unsaved. An erasure that was taken up again has several lines."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            return list({each.key: each for each in _entries(lines)}.values())
    except (OSError, ValueError, TypeError, KeyError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"{path} cannot be read as a ledger of erasures: {cause}") from error


def _entries(lines: Iterator[str]) -> Iterator[Erasure]:
    for line in filter(None, map(str.strip, lines)):
        # Nothing was erased before its line was whole, and the next try wrote another.
        if not line.endswith("}") and '{"format": '.startswith(line[:11]):
            continue
        entry = json.loads(line)
        if entry["format"] > FORMAT:
            raise ValueError("it is from a later idcurate.")
        marks = [Mark(*mark) for mark in entry["marks"]]
        yield Erasure(key=uuid.UUID(entry["key"]), deletes=entry["deletes"], marks=marks)
