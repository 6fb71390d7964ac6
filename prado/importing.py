"""Bring reference pictures, saved PRADO pages and catalog archives into the catalog."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction

from idcurate.core import uploads
from idcurate.core.errors import BadFileError, Failure
from idcurate.core.inputs import Batch, InputFile
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from prado.archive_format import MANIFEST
from prado.archive_import import read_archive
from prado.bundles import Bundle, path_key
from prado.codes import ReferenceName, name_of_reference
from prado.details import apply_details
from prado.pages import ParsedPicture
from prado.pages.saved import is_saved_page
from prado.picture_files import PictureFile, keep
from prado.saved_pages import read_saved
from prado.storing import CatalogImport, Tally, publish
from prado.unused_files import tidied_afterwards


@dataclass(frozen=True)
class _Named:
    """A picture whose own name says what it is."""

    name: ReferenceName
    file: PictureFile


@dataclass(frozen=True)
class _Claimed:
    """A picture that a bundle asked for, or why it is unusable."""

    key: str
    file: PictureFile | str


@tidied_afterwards()
def import_catalog(progress: Progress, batch: Batch) -> CatalogImport:
    """Counts are of designs. Returns once the matcher can find them."""
    # Pages come first because only they can tell a saved logo from a design named "logo".
    found = parallel_map(_read_bundle, batch.select(_describes_designs))
    bundles = list(progress.track("Looking for pages", found))
    tally, tables, kept = Tally(), [], {}
    sorter = _Sorter(bundles)
    outcomes = batch.map(sorter.sort)
    for group in batched(progress.track("Reading references", outcomes, batch.size), 50):
        with transaction.atomic():
            for outcome in group:
                if isinstance(outcome, _Named):
                    _add_reference(tally, outcome)
                elif isinstance(outcome, _Claimed):
                    kept[outcome.key] = outcome.file
                elif isinstance(outcome, InputFile):
                    tables.append(outcome)
                elif outcome:
                    tally.failed.append(outcome)
    for bundle in progress.track("Storing designs", bundles, len(bundles)):
        if not sorter.is_framed(bundle):
            bundle.store(progress, tally, kept)
    for table in tables:
        for design_id, differs in apply_details(table, tally.failed).items():
            tally.note(design_id, differs)
    publish(progress, bool(tally.added or tally.changed))
    return tally.counts()


def import_upload(progress: Progress, upload_id: str) -> dict[str, Any]:
    return uploads.consume(upload_id, partial(import_catalog, progress))


def _describes_designs(path: PurePosixPath, head: bytes) -> bool:
    return path.name == MANIFEST or is_saved_page(path, head)


def _read_bundle(file: InputFile) -> Bundle:
    return read_archive(file) if file.path.name == MANIFEST else read_saved(file)


class _Sorter:
    """Decides what each file is, and keeps the pictures. It runs in worker processes."""

    def __init__(self, bundles: list[Bundle]) -> None:
        self._names = {bundle.name for bundle in bundles}
        self._folders = {folder for bundle in bundles for folder in bundle.folders}
        self._wanted = {key: small for each in bundles for key, small in each.wanted.items()}

    def sort(self, file: InputFile) -> _Named | _Claimed | InputFile | Failure | None:
        if (key := path_key(file.name)) in self._wanted:
            try:
                return _Claimed(key, file.problem or keep(file.data, self._wanted[key]))
            except BadFileError as error:
                return _Claimed(key, str(error))
        if file.name in self._names or self._claims_on(file.name):
            return None
        if file.is_table("catalog"):
            return file
        try:
            if not file.pictures():
                return None
            name = name_of_reference(file.path)
            return _Named(name, keep(file.data, name.is_thumbnail))
        except BadFileError as error:
            return {"file": file.name, "reason": str(error)}

    def is_framed(self, bundle: Bundle) -> bool:
        """A browser saves each frame of a page as a page of its own, in that page's folder."""
        return bool(bundle.problem and self._claims_on(bundle.name) - bundle.folders)

    def _claims_on(self, name: str) -> set[str]:
        return self._folders.intersection(map(str, PurePosixPath(path_key(name)).parents))


def _add_reference(tally: Tally, named: _Named) -> None:
    name = named.name
    album = tally.album(name.code)
    picture = ParsedPicture(name.number, is_thumbnail=name.is_thumbnail, side=name.side)
    album.place(picture, named.file)
    tally.note(album.design.pk, album.changed)
