"""A scan or a reference, and the cache of what has been extracted from it."""

from collections.abc import Callable
from typing import NamedTuple

from classifier.vision.papers.arrays import Arrays, packed, unpacked
from idcurate.core import files
from idcurate.core.geometry import Decodable, Quad
from prado.models import Reference

# Change this with anything that is extracted, or with the arrays of a stored model.
FORMAT = "papers-1"


class Subject(NamedTuple):
    picture: Callable[[], Decodable]
    cache: str | None
    quad: Quad | None = None
    sha256: str = ""

    @classmethod
    def of(cls, reference: Reference) -> "Subject":
        return cls(reference.picture, reference.file, sha256=reference.sha256)

    def extracted(
        self, name: str, extract: Callable[[Decodable], Arrays], key: object = ""
    ) -> Arrays:
        """Once for all the methods and folds that ask by this name."""
        picture = self.picture()
        if self.cache is None:
            return extract(picture)
        # A scan's size changes when its sheet is divided.
        version = f"{FORMAT} {picture.size} {self.sha256} {key}"
        return unpacked(
            files.cached(f"{self.cache}.{name}", version, lambda: packed(extract(picture)))
        )
