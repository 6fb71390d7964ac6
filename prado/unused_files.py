"""Discard the catalog's files that no picture has any more, such as replaced thumbnails."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.storage import default_storage

from idcurate.core import files, locks
from prado.models import DetailPicture, Reference
from prado.picture_files import FOLDER

_PICTURE = re.compile(r"[0-9a-f]{64}")


@contextmanager
def tidied_afterwards() -> Iterator[None]:
    """Around an import. Its files come before their rows, so only the last one to end tidies."""
    with locks.holder() as held:
        held.take("catalog-files", shared=True)
        yield
        held.drop("catalog-files")
        if held.take("catalog-files", wait=False):
            _discard_unused()


def _discard_unused() -> None:
    # One query, or a picture that is set aside just now could be missed in both tables.
    references, details = (
        kind.objects.order_by().values_list("file", flat=True)
        for kind in (Reference, DetailPicture)
    )
    used = set(references.union(details))
    for name in files.under(FOLDER):
        folder, _, own = name.rpartition("/")
        picture = _PICTURE.match(own)  # its caches have the same name, with a suffix
        if picture and f"{folder}/{picture[0]}" not in used:
            default_storage.delete(name)
