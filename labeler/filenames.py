"""Find the imported file that a labels file means, however it writes the path."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from idcurate.core.errors import UsageError

Parts = tuple[str, ...]


class Imported(NamedTuple):
    name: str
    source_id: int


def path_parts(name: str) -> Parts:
    parts = unicodedata.normalize("NFKC", name).replace("\\", "/").split("/")
    return tuple(part.strip() for part in parts if part not in ("", ".", ".."))


class FileFinder:
    def __init__(self, imported: Iterable[Imported]) -> None:
        self._by_ending: defaultdict[Parts, list[Imported]] = defaultdict(list)
        for file in imported:
            for ending in _endings(_folded(file.name)):
                self._by_ending[ending].append(file)

    def source_of(self, name: str) -> int:
        """The file whose path ends most like `name`. A folder that both state has to agree."""
        wanted = _folded(name)
        for ending in _endings(wanted):
            found = self._by_ending.get(ending, [])
            if ending != wanted and not _is_absolute(name):
                found = [file for file in found if _folded(file.name) == ending]
            if found:
                return _only(name, found)
        raise UsageError(f"No file '{name}' was imported.")


def _only(name: str, found: list[Imported]) -> int:
    wanted = path_parts(name)
    exact = [file for file in found if path_parts(file.name) == wanted]
    same_case = [file for file in found if path_parts(file.name)[-len(wanted) :] == wanted]
    best, *rest = exact or same_case or found
    if other := next((file for file in rest if file.source_id != best.source_id), None):
        raise UsageError(f"'{name}' could be '{best.name}' or '{other.name}'; add its folder.")
    return best.source_id


def _is_absolute(name: str) -> bool:
    """Such a path was written where the files lay before, so its first folders mean nothing."""
    return name.startswith(("/", "\\", "~")) or name[1:2] == ":"


def _folded(name: str) -> Parts:
    return path_parts(name.casefold())


def _endings(parts: Parts) -> list[Parts]:
    return [parts[start:] for start in range(len(parts))]
