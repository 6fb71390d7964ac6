"""Keep the matcher's index in step with the catalog.

Only the base is stored. What was added or removed since follows from comparing it with the
references that exist now, so a change takes effect without a rebuild.
"""

import gc
import posixpath
import threading
import uuid
from collections.abc import Iterable, Iterator

from classifier.models import IndexBase
from classifier.vision.matcher import (
    FEATURES_VERSION,
    FLAT_LIMIT,
    Base,
    ReferenceFeatures,
    build_base,
    describe,
)
from classifier.vision.matcher.blanks import blanks_in
from idcurate.core import files, jobs, locks
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture
from idcurate.core.progress import Progress
from prado.models import Reference

FEWEST_KEYPOINTS = 12
# Additions that are still searched beside an outgrown base, so that requests go on being answered.
MOST_WHILE_BUILDING = 3 * FLAT_LIMIT

_open: dict[object, Base] = {}
_opening = threading.Lock()


def update(progress: Progress) -> dict[str, int]:
    """Describe new references, and build a new base once they are too many to search flat."""
    with locks.exclusively("index", lambda: progress.update("Waiting for the index", 0, None)):
        ids = set(Reference.objects.values_list("pk", flat=True))
        new = ids - _ids_in(_current_base())
        if len(new) > FLAT_LIMIT:
            _publish(progress, list(Reference.objects.all()))
        else:
            for _ in _described(progress, list(Reference.objects.filter(pk__in=new))):
                pass
    return {"references": len(ids)}


def drop_removed(progress: Progress) -> bool:
    """A base goes on holding removed references, and only hides them. Returns whether any went."""
    with locks.exclusively("index"):
        base, references = _current_base(), list(Reference.objects.all())
        kept = published() if base and base.references <= {each.pk for each in references} else None
        is_outdated = bool(base and not kept)
        del base
        if is_outdated and len(references) > FLAT_LIMIT:
            _publish(progress, references)
            kept = published()
        IndexBase.objects.exclude(folder=kept or "").delete()
        for folder in {posixpath.dirname(name) for name in files.under("index")} - {kept}:
            files.delete_folder(folder)
    return is_outdated


def load(ids: Iterable[int]) -> tuple[Base | None, dict[int, ReferenceFeatures]]:
    """The base, and the features of those of these references that it lacks."""
    base = _current_base()
    new = set(ids) - _ids_in(base)
    if len(new) > FLAT_LIMIT:
        jobs.start("update_index", "Build the index")
        if not base or len(new) > MOST_WHILE_BUILDING:
            raise StoppedError("The index is being built. Try again in a moment.")
    return base, features_of(new)


def features_of(ids: Iterable[int]) -> dict[int, ReferenceFeatures]:
    return {each.pk: _features(each) for each in Reference.objects.filter(pk__in=list(ids))}


def published() -> str | None:
    """The folder of the newest base."""
    bases = IndexBase.objects.filter(features_version=FEATURES_VERSION).order_by("pk")
    return bases.values_list("folder", flat=True).last()


def _current_base() -> Base | None:
    """A base is most of a process's memory, so all threads and datasets share one copy."""
    if not (name := published()):
        return None
    folder = files.local_path(name)
    with _opening:
        try:
            state = frozenset((path, path.stat().st_size) for path in folder.iterdir())
            if state not in _open:
                _close()
                _open[state] = Base.load(folder)
        except (OSError, EOFError, ValueError, RuntimeError):  # lost or damaged: it is built again
            return None
        return _open[state]


def _close() -> None:
    if _open:
        _open.clear()
        gc.collect()  # matchers that are no longer used hold it in cycles


def _ids_in(base: Base | None) -> frozenset[int]:
    return base.references if base else frozenset()


def _features(reference: Reference) -> ReferenceFeatures:
    def compute() -> bytes:
        data = files.read(reference.file)
        return describe(Picture(data), blanks_in(data)).to_bytes()

    version = f"{FEATURES_VERSION} {reference.sha256}"
    return ReferenceFeatures.from_bytes(
        files.cached(f"{reference.file}.features", version, compute)
    )


def _described(
    progress: Progress, references: list[Reference]
) -> Iterator[tuple[int, ReferenceFeatures]]:
    described = parallel_map(lambda each: (each.pk, _features(each)), references)
    for pk, features in progress.track("Describing references", described, len(references)):
        if len(features.keypoints.frames) < FEWEST_KEYPOINTS:
            Reference.objects.filter(pk=pk).update(is_blank=True)
        yield pk, features


def _publish(progress: Progress, references: list[Reference]) -> None:
    folder = f"index/{uuid.uuid4()}"
    with _opening:
        _close()
    with files.scratch_folder() as scratch:
        build_base(_described(progress, references), scratch)
        files.store_folder(folder, scratch)
    IndexBase.objects.create(features_version=FEATURES_VERSION, folder=folder)
    progress.log(f"Indexed {len(references):,} references.")
    # The one before stays, because another process may be opening it just now.
    for old in IndexBase.objects.order_by("-pk")[2:]:
        old.delete()
        files.delete_folder(old.folder)
