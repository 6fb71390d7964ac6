"""Import a catalog archive, trusting none of its content."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from django.db import transaction
from rest_framework.exceptions import ValidationError

from idcurate.core.errors import BadFileError, ConflictError, UsageError
from idcurate.core.inputs import InputFile
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from idcurate.core.text import same_key
from prado.album import Album
from prado.archive_format import DESCRIBING, FORMAT, FULL, THUMBNAILS, DesignEntry
from prado.bundles import Bundle, Kept
from prado.editing import merge
from prado.pages import Kind, ParsedPicture
from prado.picture_files import PictureFile
from prado.storing import Tally, describe

Entry = dict[str, Any]


@dataclass
class ArchiveBundle(Bundle):
    entries: list[Entry] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def store(self, progress: Progress, tally: Tally, kept: Kept) -> None:
        for fault in self.faults:
            tally.fail(self.name, fault)
        self._store_standing(tally)
        entries = progress.track("Storing the archive", self.entries, len(self.entries))
        for group in batched(entries, 20):
            with transaction.atomic():
                for entry in group:
                    self._store_entry(entry, tally, kept)

    @transaction.atomic
    def _store_standing(self, tally: Tally) -> None:
        """Aliases and retirement, for new designs only: on the others this catalog has decided."""
        aliases = {same_key(e["code"]): e for e in self.entries if e["merged_into"]}
        # A merge skips over an alias, so a chain is merged from its far end.
        order: TopologicalSorter[str] = TopologicalSorter()
        for key, entry in aliases.items():
            order.add(same_key(entry["merged_into"]), key)
        try:
            ordered = [aliases[key] for key in order.static_order() if key in aliases]
        except CycleError:
            ordered = []
            tally.fail(self.name, "Its aliases form a circle, so none was merged.")
        codes = {same_key(entry["code"]) for entry in self.entries}
        for entry in ordered:
            try:
                if same_key(entry["merged_into"]) not in codes:
                    raise UsageError(f"The archive lacks {entry['merged_into']}.")
                alias = tally.design(entry["code"])
                if alias.pk in tally.added:
                    merge(alias, tally.design(entry["merged_into"]))
            except (UsageError, ConflictError) as error:
                tally.fail(self.name, f"{entry['code']} was not merged. {error}")
        for design in [tally.design(e["code"]) for e in self.entries if e.get("retired")]:
            if design.pk in tally.added:
                design.retired = True
                design.save()

    def _store_entry(self, entry: Entry, tally: Tally, kept: Kept) -> None:
        design = tally.design(entry["code"])
        differs = describe(design, {name: entry.get(name) for name in (*DESCRIBING, "withdrawn")})
        album = Album(design)
        for member, picture in _pictures(entry):
            file = kept.get(self.key_of(member), "It is not in the archive.")
            if isinstance(file, PictureFile) and member.endswith(file.sha256):
                album.place(picture, file)
            else:
                reason = file if isinstance(file, str) else "Its content does not match its name."
                tally.fail(self.name, f"{design.code}, {member}: {reason}")
        tally.note(design.pk, differs or album.changed)


def read_archive(manifest: InputFile) -> Bundle:
    bundle = ArchiveBundle(manifest.name)
    bundle.folders = {bundle.key_of(FULL), bundle.key_of(THUMBNAILS)}
    try:
        designs = _designs_in(manifest.data)
    except BadFileError as error:
        # Another format may have other folders, and none of their files is a design of its own.
        return Bundle(manifest.name, str(error), {bundle.key_of(".")})
    form = DesignEntry()
    for number, design in enumerate(designs, 1):
        try:
            bundle.entries.append(form.run_validation(design))
        except ValidationError as error:
            bundle.faults.append(f"Design {number}: {_first_fault(error.detail)}")
    members = (member for entry in bundle.entries for member, _ in _pictures(entry))
    bundle.wanted = {bundle.key_of(member): member.startswith(THUMBNAILS) for member in members}
    return bundle


def _designs_in(data: bytes) -> list[object]:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BadFileError("It is damaged: this is not readable JSON.") from error
    match content:
        case {"format": int(format)} if format > FORMAT:
            raise BadFileError(
                f"A newer idcurate wrote this archive in format {format}, and this one reads"
                f" format {FORMAT}. Upgrade idcurate to import it."
            )
        case {"format": int(format), "designs": list(designs)} if format == FORMAT:
            return designs
    raise BadFileError("It is not the manifest of a catalog archive.")


def _pictures(entry: Entry) -> Iterator[tuple[str, ParsedPicture]]:
    for fields in map(dict, [*entry["shared_references"], *entry["detail_pictures"]]):
        kind = Kind.SIDE
        if "is_feature" in fields:
            kind = Kind.FEATURE if fields.pop("is_feature") else Kind.UNKNOWN
        yield fields.pop("file"), ParsedPicture(fields.pop("number", ""), kind=kind, **fields)


def _first_fault(detail: object) -> str:
    if isinstance(detail, dict):
        name, fault = next(iter(detail.items()))
        return f"{name}: {_first_fault(fault)}"
    if isinstance(detail, list):
        return _first_fault(next(filter(None, detail)))
    return str(detail)[:200]
