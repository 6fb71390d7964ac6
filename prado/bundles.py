"""A file that describes designs, together with the pictures that lie beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from posixpath import normpath

from idcurate.core.progress import Progress
from idcurate.core.text import same_key
from prado.picture_files import PictureFile
from prado.storing import Tally

# By `path_key`: each picture that a bundle asked for, or why it is unusable.
Kept = Mapping[str, PictureFile | str]


def path_key(path: str | PurePosixPath) -> str:
    """Zipping and copying between systems change a name's case and composition."""
    return same_key(normpath(path))


@dataclass
class Bundle:
    """By itself, one that cannot be read."""

    name: str
    problem: str = ""
    # The `path_key` of each folder whose files are its own, and so not designs.
    folders: set[str] = field(default_factory=set)
    # For the `path_key` of each picture that it needs, whether that is a thumbnail.
    wanted: dict[str, bool] = field(default_factory=dict)

    def key_of(self, relative: str) -> str:
        return path_key(PurePosixPath(self.name).parent / relative)

    def store(self, progress: Progress, tally: Tally, kept: Kept) -> None:
        tally.fail(self.name, self.problem)
