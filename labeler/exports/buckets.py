"""Write an export under a prefix of a bucket. It is whole once the mark is gone."""

from pathlib import Path

from django.conf import settings
from django.core.files import File

from idcurate import home
from idcurate.core import files, locks
from idcurate.core.errors import UsageError
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.places import InBucket
from idcurate.core.progress import Progress
from labeler.exports.options import Options
from labeler.exports.tables import MANIFEST
from labeler.exports.targets import lock_of, write_for_others
from labeler.models import Dataset

MARK = "unfinished-idcurate-export"


def export_to_bucket(
    progress: Progress, dataset: Dataset, snapshot: str, options: Options, prefix: InBucket
) -> dict[str, int]:
    if f"{prefix}/".startswith(f"{settings.STORE / home.FILES}/"):
        raise UsageError(f"{prefix} is among idcurate's own files. Name another prefix.")
    storage = prefix.storage()

    def upload(paths: list[Path]) -> list[Path]:
        for path in paths:
            with path.open("rb") as file:
                storage.save(str(path.relative_to(draft)), File(file))
        return paths

    with locks.exclusively(lock_of(prefix)), files.scratch_folder() as draft:
        if storage.exists(MARK):
            for left_by_a_kill in {*storage.under("")} - {MARK}:
                storage.delete(left_by_a_kill)
        elif any(storage.under("")):
            raise UsageError(f"{prefix} is not empty. Name a new prefix.")
        counts = write_for_others(progress, dataset, snapshot, options, draft, prefix)
        storage.put(MARK, b"")
        paths = [path for path in draft.rglob("*") if path.is_file() and path != draft / MANIFEST]
        sent = (path for some in parallel_map(upload, batched(paths, 20)) for path in some)
        for _ in progress.track("Uploading", sent, len(paths)):
            pass
        upload([draft / MANIFEST])
        storage.delete(MARK)
    return counts
