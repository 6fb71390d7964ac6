"""A line for each erasure, in a file apart from the database, so that a restore can repeat them."""

import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from idcurate.core.errors import UsageError
from idcurate.core.places import InBucket, Place, place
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
    # The break comes first, so that a line that a crash cut short spoils no other.
    line = f"\n{json.dumps(entry)}".encode()
    if isinstance(settings.LEDGER, InBucket):  # erasures take turns, so no line is lost
        settings.LEDGER.write_bytes(contents() + line)
        return
    settings.LEDGER.parent.mkdir(parents=True, exist_ok=True)
    with settings.LEDGER.open("ab") as file:
        file.write(line)
        file.flush()
        os.fsync(file.fileno())


def leave_address(old: Path) -> None:
    """Earlier backups know only where the ledger was."""
    old.write_text(json.dumps({"format": FORMAT, "moved_to": str(settings.LEDGER)}))


def contents() -> bytes:
    return settings.LEDGER.read_bytes() if settings.LEDGER.exists() else b""


def read(path: Place) -> list[Erasure]:
    """Unsaved. An erasure that was taken up again has several lines."""
    try:
        lines = path.read_bytes().decode("utf-8-sig").splitlines()
        return list({each.key: each for each in _entries(lines)}.values())
    except (OSError, ValueError, TypeError, KeyError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"{path} cannot be read as a ledger of erasures: {cause}") from error


def _entries(lines: list[str]) -> Iterator[Erasure]:
    for line in filter(None, map(str.strip, lines)):
        # Nothing was erased before its line was whole, and the next try wrote another.
        if not line.endswith("}") and '{"format": '.startswith(line[:11]):
            continue
        entry = json.loads(line)
        if entry["format"] > FORMAT:
            raise ValueError("it is from a later idcurate.")
        if "moved_to" in entry:
            moved = place(entry["moved_to"])
            yield from read(moved) if moved.exists() else ()
            continue
        marks = [Mark(*mark) for mark in entry["marks"]]
        yield Erasure(key=uuid.UUID(entry["key"]), deletes=entry["deletes"], marks=marks)
