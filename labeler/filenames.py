"""Find the imported file that a labels file means, however it writes the path."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from idcurate.core.errors import UsageError

Parts = tuple[str, ...]


class Imported(NamedTuple):
    name: str
    source_id: int
    # With all the folders above it that are known: an upload brings few of them, or none.
    location: str


def path_parts(name: str) -> Parts:
    parts = unicodedata.normalize("NFKC", name).replace("\\", "/").split("/")
    return tuple(part.strip() for part in parts if part not in ("", ".", ".."))


class FileFinder:
    def __init__(self, imported: Iterable[Imported]) -> None:
        self._at: defaultdict[Parts, list[Imported]] = defaultdict(list)
        self._ending_in: defaultdict[Parts, list[Imported]] = defaultdict(list)
        for file in imported:
            location = _folded(file.location)
            self._at[location].append(file)
            for ending in _endings(location):
                self._ending_in[ending].append(file)

    def source_of(self, name: str, table_folder: str) -> int:
        """The file at that path from the table's own folder, or else the one that ends like it."""
        wanted = _folded(name)
        beside = posixpath.normpath(posixpath.join(table_folder, name.replace("\\", "/")))
        searches = [self._at.get(_folded(beside)), self._ending_in.get(wanted)]
        for ending in _endings(wanted)[1:]:
            # A full path was written where the files lay before, so only its last folders count.
            moved = _is_absolute(name) and len(ending) > 1
            searches.append((self._ending_in if moved else self._at).get(ending))
        if found := next(filter(None, searches), None):
            return _only(name, found)
        namesakes = self._ending_in.get(wanted[-1:])
        hint = f" '{namesakes[0].name}' lies in another folder." if namesakes else ""
        raise UsageError(f"No file '{name}' was imported.{hint}")

    def source_of_upload(self, name: str) -> int:
        """Label Studio keeps an upload under no folder, with a random prefix and a tidied name."""
        for wanted in (name, re.sub(r"^[0-9a-f]{8}-", "", name)):
            if found := self._tidied.get(_tidy(wanted)):
                if len({file.source_id for file in found}) > 1:
                    raise UsageError(
                        f"'{name}' could be '{found[0].name}' or '{found[-1].name}'. "
                        "Import the pictures from Label Studio's own media folder instead."
                    )
                return found[0].source_id
        raise UsageError(f"No file '{wanted}' was imported.")

    @cached_property
    def _tidied(self) -> dict[str, list[Imported]]:
        by_name: defaultdict[str, list[Imported]] = defaultdict(list)
        for location, files in self._at.items():
            by_name[_tidy(location[-1])] += files
        return by_name


def _tidy(name: str) -> str:
    """As Django stores an upload, and without case."""
    return re.sub(r"[^-\w.]", "", "".join(_folded(name)).replace(" ", "_"))


def _only(name: str, found: list[Imported]) -> int:
    wanted = path_parts(name)
    same_case = [file for file in found if path_parts(file.location)[-len(wanted) :] == wanted]
    best, *rest = same_case or found
    if other := next((file for file in rest if file.source_id != best.source_id), None):
        raise UsageError(f"'{name}' could be '{best.name}' or '{other.name}'; add its folder.")
    return best.source_id


def _is_absolute(name: str) -> bool:
    return name.startswith(("/", "\\", "~")) or name[1:2] == ":"


def _folded(name: str) -> Parts:
    return path_parts(name.casefold())


def _endings(parts: Parts) -> list[Parts]:
    return [parts[start:] for start in range(len(parts))]
