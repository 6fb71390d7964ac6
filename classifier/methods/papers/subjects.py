"""A scan or a reference, and the cache of what has been extracted from it."""

from collections.abc import Callable
from typing import NamedTuple

from classifier.vision.papers.arrays import Arrays, packed, unpacked
from classifier.vision.specimens import photograph
from idcurate.core import files
from idcurate.core.geometry import Decodable, Quad
from idcurate.core.pictures import Picture, encode_jpeg
from prado.models import REFERENCE_SIDE, Reference

# Change this with anything that is extracted, or with the arrays of a stored model.
FORMAT = "papers-1"
PHOTO_SIZES = [(720, 540), (450, 720)]


class Subject(NamedTuple):
    picture: Callable[[], Decodable]
    cache: str | None
    quad: Quad | None = None
    content: str = ""

    @classmethod
    def of(cls, reference: Reference) -> "Subject":
        return cls(reference.picture, reference.file, content=reference.sha256)

    @classmethod
    def photo_of(cls, reference: Reference, number: int) -> "Subject":
        """The reference as if photographed on a desk."""

        def draw() -> bytes:
            pixels, seed = reference.picture().rgb(REFERENCE_SIDE), int(reference.sha256[:8], 16)
            size = PHOTO_SIZES[number % len(PHOTO_SIZES)]
            return encode_jpeg(photograph(pixels, seed + number, size).pixels)

        cache, version = f"{reference.file}.photo{number}", f"{FORMAT} {reference.sha256}"
        return cls(lambda: Picture(files.cached(cache, version, draw)), cache, None, version)

    def extracted(
        self, name: str, extract: Callable[[Decodable], Arrays], key: object = ""
    ) -> Arrays:
        """Once for all the methods and folds that ask by this name."""
        picture = self.picture()
        if self.cache is None:
            return extract(picture)
        # A scan's size changes when its sheet is divided.
        version = f"{FORMAT} {picture.size} {self.content} {key}"
        return unpacked(
            files.cached(f"{self.cache}.{name}", version, lambda: packed(extract(picture)))
        )
