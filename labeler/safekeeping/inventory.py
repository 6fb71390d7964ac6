"""Compare the stored files with what the database says there should be."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import TypedDict

from django.core.files.storage import default_storage

from idcurate.core import database, files, gates, hooks, locks
from idcurate.core.errors import Failure
from idcurate.core.files import Claim
from idcurate.core.models import Upload, User
from idcurate.core.parallel import map_in_groups
from idcurate.core.progress import Progress
from labeler.models import Dataset, Erasure, Export, Label, Scan, Source
from labeler.models.datasets import folder_of
from labeler.models.scans import cache_of
from prado.archive import STORED_ARCHIVE
from prado.models import Design, DetailPicture, Reference

MISSING, CHANGED, ORPHANED = "It is missing.", "It has changed.", "Nothing refers to it."


class Verified(TypedDict):
    checked: int
    missing: int
    changed: int
    orphaned: int
    failed: list[Failure]


def own_claims() -> Iterator[Claim]:
    for name in Source.objects.values_list("file", flat=True).iterator(5000):
        yield Claim(name, True, posixpath.basename(name))
    for dataset_id, pk in Scan.objects.values_list("dataset", "pk").iterator(5000):
        yield Claim(cache_of(dataset_id, pk))
    for kind in (Reference, DetailPicture, Export):
        for name, sha256 in kind.objects.values_list("file", "sha256").iterator(5000):
            yield Claim(name, True, sha256)
    yield from (Claim(f"uploads/{pk}") for pk in Upload.objects.values_list("pk", flat=True))
    yield Claim(STORED_ARCHIVE)


def claims() -> Iterator[Claim]:
    return (claim for hook in hooks.file_claims for claim in hook())


def precious() -> dict[str, str]:
    """Each one's SHA-256, or nothing where that is not recorded."""
    return {claim.name: claim.sha256 for claim in claims() if claim.precious}


def counts() -> dict[str, int]:
    kinds = {"designs": Design, "datasets": Dataset, "scans": Scan, "labels": Label}
    return {name: kind.objects.count() for name, kind in kinds.items()}  # type: ignore[attr-defined]


def has_no_rows() -> bool:
    return not (User.objects.exists() or Erasure.objects.exists() or any(counts().values()))


def verify(progress: Progress) -> Verified:
    with locks.exclusively("erasure"):
        expected = precious()
        checked = progress.track("Checking", map_in_groups(_fault, expected.items()), len(expected))
        faults = {name: why for why, name in zip(checked, expected, strict=True) if why}
        if faults:  # unless somebody has deleted or replaced it meanwhile
            now = precious()
            faults = {name: why for name, why in faults.items() if now.get(name) == expected[name]}
        faults |= dict.fromkeys(_orphans(progress, [""]), ORPHANED)
        others, of_store = database.upkeep().faults(), files.faults()
        if Erasure.objects.filter(finished=None).exists():
            others.append("An erasure is unfinished. Run: idcurate erase --expired")
    reasons = list(faults.values())
    return {
        "checked": len(expected),
        "missing": reasons.count(MISSING),
        "changed": reasons.count(CHANGED),
        "orphaned": reasons.count(ORPHANED),
        "failed": [
            *(Failure(file=name, reason=why + _remedy(name)) for name, why in faults.items()),
            *(Failure(file="the database", reason=why) for why in others),
            *(Failure(file="the store", reason=why) for why in of_store),
        ],
    }


def tidy(progress: Progress) -> None:
    """Delete the datasets' orphans, such as those of a killed import, once nothing works there."""
    ids = list(Dataset.objects.values_list("pk", flat=True))

    def wait() -> None:
        progress.update("Waiting for jobs and commands to end", 0, None)

    with locks.exclusively("erasure"), gates.alone_in(ids, wait):
        delete_orphans(progress, [folder_of(pk) for pk in ids])


def delete_orphans(progress: Progress, folders: Iterable[str]) -> None:
    """Files come before their rows, so nothing may be writing to these folders."""
    for name in _orphans(progress, folders):
        default_storage.delete(name)


def delete_caches(scan: Scan) -> None:
    stem, kept = scan.stored.cache, (".reference", ".discovery")
    for name in files.under(posixpath.dirname(stem)):
        if name.startswith(f"{stem}.") and not name.removeprefix(stem).startswith(kept):
            default_storage.delete(name)


def _orphans(progress: Progress, folders: Iterable[str]) -> list[str]:
    progress.update("Looking for files that nothing refers to", 0, None)
    stored = [name for folder in folders for name in files.under(folder)]
    claimed = {claim.name for claim in claims()}
    return [name for name in stored if claimed.isdisjoint(_owners(name))]


def _owners(name: str) -> Iterator[str]:
    """The claims that would cover it: itself, the file it is a cache of, the folders above."""
    yield name
    folder, own = posixpath.split(name)
    yield posixpath.join(folder, own.partition(".")[0])
    while folder:
        yield folder
        folder = posixpath.dirname(folder)


def _fault(expected: tuple[str, str]) -> str:
    name, sha256 = expected
    if not sha256:
        return "" if default_storage.exists(name) else MISSING
    try:
        return "" if files.sha256_of(name) == sha256 else CHANGED
    except FileNotFoundError:
        return MISSING


def _remedy(name: str) -> str:
    dataset = name.split("/")[1] if name.startswith("datasets/") else ""
    sources = Source.objects.filter(dataset=int(dataset) if dataset.isdecimal() else 0)
    source = sources.filter(sha256=posixpath.basename(name), file=name).first()
    return f" Remove it, and import {source.name} into {source.dataset} again." if source else ""
