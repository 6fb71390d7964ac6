"""Write the catalog as one ZIP, for another idcurate to import."""

import json
import zipfile
from typing import IO

from django.db.models import Prefetch

from idcurate.core import files
from idcurate.core.progress import Progress
from prado.archive_format import FORMAT, MANIFEST, DesignEntry, member_name
from prado.catalog import designs_for, shared_references

STORED_ARCHIVE = "archives/catalog.zip"


def write_archive(progress: Progress, file: IO[bytes]) -> dict[str, int]:
    """Everything but the references that are a dataset's scans, which could never be taken back."""
    own = shared_references().filter(shared_by=None)
    shared = Prefetch("own_references", own, to_attr="shared_references")
    designs = designs_for(None).order_by("pk").select_related("merged_into")
    designs = designs.prefetch_related(shared, "detail_pictures")
    counts = {"designs": 0, "references": 0, "detail_pictures": 0}
    stored_as: dict[str, str] = {}
    form, entries = DesignEntry(), []
    for design in progress.track("Listing designs", designs.iterator(500), designs.count()):
        entry = form.to_representation(design)
        entries.append(json.dumps(entry, ensure_ascii=False))
        for row in [*vars(design)["shared_references"], *design.detail_pictures.all()]:
            stored_as[member_name(row)] = row.file
        counts["designs"] += 1
        counts["references"] += len(entry["references"])
        counts["detail_pictures"] += len(entry["detail_pictures"])
    manifest = f'{{"format": {FORMAT}, "designs": [\n' + ",\n".join(entries) + "\n]}\n"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, manifest, zipfile.ZIP_DEFLATED)
        for name in progress.track("Packing pictures", stored_as, len(stored_as)):
            archive.writestr(name, files.read(stored_as[name]))
    return counts


def store_archive(progress: Progress) -> dict[str, int]:
    """Keep it for download, in place of the last one."""
    with files.scratch_folder() as scratch:
        with (scratch / "catalog.zip").open("wb") as file:
            counts = write_archive(progress, file)
        files.store(STORED_ARCHIVE, scratch / "catalog.zip")
    return counts
