"""Labels, hints and metadata that arrive with the scans, in a file or as folder names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from django.db import transaction

from idcurate.core.errors import BadFileError, ConflictError, Failure, UsageError
from idcurate.core.geometry import Quad
from idcurate.core.inputs import InputFile
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from idcurate.core.tables import Row, read_table
from idcurate.core.text import inert_cell, same_key
from labeler import label_studio_tasks, suggestions
from labeler.filenames import FileFinder, Imported, path_parts
from labeler.label_studio_tasks import Task
from labeler.labels import Decision, import_label
from labeler.models import Dataset, Document, Scan, Split
from labeler.sheets import pair
from prado.codes import SIDE_WORDS

COLUMNS = {"file", "label", "side", "issuer", "year", "document", "page", "split", "checked"}
SYNONYMS = {"filename": "file", "file_name": "file"}
SIDES = {"": "", **SIDE_WORDS}
# An export marks its automatic labels, which must not come back as checked ones.
CHECKED = {
    **dict.fromkeys(["", "true", "yes", "1"], True),
    **dict.fromkeys(["false", "no", "0"], False),
}
SPLITS = {
    "": "",
    "too_few": "",
    "other": "",
    "val": Split.VALIDATION,
    **{split: split for split in Split.values},
}


@dataclass(frozen=True)
class _Claim:
    """What one row, or one file's folder, says of a source."""

    source_id: int
    page: int | None = None
    decision: Decision | None = None
    side: str = ""
    issuer: str = ""
    year: int | None = None
    document: str = ""
    split: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    # In shares of the picture's width and height.
    corners: Quad | None = None

    def statements(self) -> Iterator[tuple[tuple[object, ...], object]]:
        """(subject, value) for what other claims must not contradict."""
        if self.decision:
            yield ("picture is given two labels", self.source_id, self.page), self.decision.verdict
        for hint, value in [("issuers", self.issuer), ("years", self.year)]:
            if self.document and value:
                yield (f"document is given two {hint}", self.document), value


@dataclass(frozen=True)
class _Place:
    file: str
    # Such as "Row 7".
    part: str = ""

    def failure(self, reason: object) -> Failure:
        return {"file": self.file, "reason": f"{self.part}: {reason}" if self.part else f"{reason}"}


def is_labels_file(file: InputFile) -> bool:
    """For uploads, which have no way to name theirs."""
    return file.is_table("labels") or label_studio_tasks.is_export(file)


def read_labels(file: InputFile) -> Sequence[Row]:
    if label_studio_tasks.is_json(file):
        return label_studio_tasks.read(file)
    return read_table(file, {"file", "label"}, SYNONYMS)


class Importer:
    def __init__(
        self, progress: Progress, dataset: Dataset, imported: list[Imported], failed: list[Failure]
    ) -> None:
        self._progress, self._dataset = progress, dataset
        self._imported, self._failed = imported, failed
        self._decide = cache(lambda label, side: Decision.parse(label, side, dataset.pk))
        self.labelled = 0

    @cached_property
    def _finder(self) -> FileFinder:
        return FileFinder(self._imported)

    def from_folders(self) -> None:
        claims = []
        for file in self._imported:
            try:
                claims.append((_Place(file.name), self._folder_claim(file)))
            except UsageError as error:
                self._failed.append(_Place(file.name).failure(f"Imported with no label. {error}"))
        self._apply_all(claims)

    def from_table(self, table: InputFile, folder: str) -> None:
        try:
            rows = read_labels(table)
        except BadFileError as error:
            self._failed.append(_Place(table.name).failure(error))
            return
        claims = []
        for row in rows:
            place = _Place(table.name, f"{'Task' if isinstance(row, Task) else 'Row'} {row.number}")
            try:
                claims.append((place, self._row_claim(row, folder)))
            except UsageError as error:
                self._failed.append(place.failure(error))
        self._apply_all(claims)

    def _folder_claim(self, file: Imported) -> _Claim:
        folders = list(path_parts(file.location)[:-1])
        side = SIDES[same_key(folders.pop())] if folders and same_key(folders[-1]) in SIDES else ""
        if not folders:
            raise UsageError("It lies in no folder.")
        if re.search(r"(^|/)\d{8,}-automatic\.\w+$", file.name):  # as an export marks it
            return _Claim(file.source_id)
        return _Claim(file.source_id, decision=self._decide(folders[-1], side), side=side)

    def _row_claim(self, row: Row, folder: str) -> _Claim:
        cells = defaultdict(str, {name: _as_typed(text) for name, text in row.cells.items()})
        if row.problem:
            raise UsageError(row.problem)
        if (side := SIDES.get(same_key(cells["side"]))) is None:
            raise UsageError(f"The side is '{cells['side']}'; write recto, verso or nothing.")
        if len(cells["issuer"]) > 20:
            raise UsageError("The issuer is too long; write its code, such as FRA.")
        if (split := SPLITS.get(same_key(cells["split"]))) is None:
            raise UsageError(f"The split is '{cells['split']}'; write train, validation or test.")
        if (checked := CHECKED.get(same_key(cells["checked"]))) is None:
            raise UsageError(f"'{cells['checked']}' under checked is not true or false.")
        page = _number(cells["page"], "page", r"[1-9]\d{0,3}")
        return _Claim(
            source_id=self._finder.source_of_upload(cells["file"])
            if isinstance(row, Task) and row.is_upload
            else self._finder.source_of(cells["file"], folder),
            page=page and page - 1,
            decision=self._decide(cells["label"], side) if cells["label"] and checked else None,
            side=side if checked else "",
            issuer=cells["issuer"].upper(),
            year=_number(cells["year"], "year", r"[12]\d{3}"),
            document=cells["document"],
            split=split,
            metadata={
                name.removeprefix("metadata_") or name: cells[name]
                for name in row.cells
                if name not in COLUMNS
            },
            corners=row.corners if isinstance(row, Task) else None,
        )

    def _apply_all(self, claims: list[tuple[_Place, _Claim]]) -> None:
        said = defaultdict(set)
        for _, claim in claims:
            for subject, value in claim.statements():
                said[subject].add(value)
        for group in batched(self._progress.track("Reading labels", claims, len(claims)), 20):
            with transaction.atomic():
                for place, claim in group:
                    try:
                        for subject, _ in claim.statements():
                            if len(said[subject]) > 1:
                                raise UsageError(
                                    f"The same {subject[0]}, so none of them was used."
                                )
                        self._apply(claim)
                    except (UsageError, ConflictError) as error:
                        self._failed.append(place.failure(error))

    def _apply(self, claim: _Claim) -> None:
        pages = {} if claim.page is None else {"page": claim.page}
        scans = list(
            Scan.objects.filter(source=claim.source_id, **pages).select_related("document")
        )
        if not scans:
            raise UsageError("The file does not have that many pages.")
        if claim.decision and any(scan.box for scan in scans):
            raise UsageError("It shows several documents. Label each of them in the labeler.")
        for scan in scans:
            self._describe(scan, claim)
            if claim.decision:
                import_label(scan, claim.decision)
                self.labelled += 1
        if claim.decision:  # pages under one label are one document, and share a split
            for scan in scans[1:]:
                pair(scans[0], scan)

    def _describe(self, scan: Scan, claim: _Claim) -> None:
        before = (scan.document_id, scan.side, scan.metadata, scan.split)
        if claim.document:
            scan.document = self._dataset.documents.get_or_create(key=claim.document)[0]
        if claim.issuer or claim.year:
            document = scan.document or Document(dataset=self._dataset)
            hints = (claim.issuer or document.issuer, claim.year or document.year)
            if hints != (document.issuer, document.year):
                document.issuer, document.year = hints
                document.save()
            scan.document = document
        scan.split = scan.split or claim.split
        scan.side, scan.metadata = claim.side or scan.side, scan.metadata | claim.metadata
        if (scan.document_id, scan.side, scan.metadata, scan.split) != before:
            scan.save(update_fields=["document", "side", "metadata", "split"])
        # Corners that a person set here stay.
        corners = None if scan.corners or scan.marked_unframed else claim.corners
        if corners:
            scan.corners = [[x * scan.width, y * scan.height] for x, y in corners]
            scan.save(update_fields=["corners"])
        if scan.suggested_by and (claim.issuer or claim.year or corners):
            suggestions.forget(Scan.objects.filter(pk=scan.pk))


def _as_typed(text: str) -> str:
    """Without the apostrophe that keeps an exported cell from running as a formula."""
    return text[1:] if text and inert_cell(text[1:]) == text else text


def _number(text: str, column: str, pattern: str) -> int | None:
    if not text:
        return None
    if whole := re.fullmatch(rf"({pattern})([.,]0+)?", text):
        return int(whole[1])
    raise UsageError(f"'{text}' is not a {column}.")
