"""Keep a catalog picture's bytes. Nothing here touches the database, so workers may call it."""

import hashlib
from dataclasses import dataclass

from idcurate.core import files
from idcurate.core.errors import BadFileError
from idcurate.core.pictures import Picture
from prado.models import DetailPicture, Reference

FOLDER = "references"
# The folder marks a thumbnail even after a person has moved it among the detail pictures.
THUMBNAILS = f"{FOLDER}/thumbnails"


@dataclass(frozen=True)
class PictureFile:
    sha256: str
    name: str

    @property
    def is_thumbnail(self) -> bool:
        return self.name.startswith(f"{THUMBNAILS}/")


def check(data: bytes) -> None:
    picture = Picture(data)
    if picture.pages > 1:
        raise BadFileError(f"It has {picture.pages} pages, and a reference is one picture.")
    picture.gray(64)


def keep(data: bytes, is_thumbnail: bool) -> PictureFile:
    check(data)
    sha256 = hashlib.sha256(data).hexdigest()
    folder = THUMBNAILS if is_thumbnail else FOLDER
    return PictureFile(sha256, files.write_once(folder, sha256, data))


def holds_thumbnail(row: Reference | DetailPicture) -> bool:
    is_marked = isinstance(row, Reference) and row.is_thumbnail
    return is_marked or PictureFile(row.sha256, row.file).is_thumbnail
