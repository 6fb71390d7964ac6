"""Carry a study out. This loads scikit-learn, so the web process leaves it to jobs."""

from collections.abc import Iterator

from classifier import index
from classifier.models.studies import Study
from classifier.studies.aberrations import Aberrations
from classifier.studies.bench import models_folder
from classifier.studies.comparing import Comparison, Row
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress


def run(progress: Progress, study: Study) -> Iterator[Row]:
    """Each method's row, as soon as it is stored. One that fails has an `error`."""
    stored = Study.objects.filter(pk=study.pk)
    index.update(progress)
    work = (Comparison if study.kind == Study.Kind.METHODS else Aberrations)(progress, study)
    study.scope, study.rows = work.scope(), []
    try:
        for row in work.rows():
            study.rows.append(row)
            stored.update(scope=study.scope, rows=study.rows)
            yield row
    finally:
        files.delete_folder(models_folder(study))
    stored.update(complete=True)
    if all("error" in row for row in study.rows):
        raise StoppedError(study.rows[0]["error"])


def study_job(progress: Progress, dataset_id: int, study_id: int) -> dict[str, int]:
    study = Study.objects.filter(dataset=dataset_id, pk=study_id).first()
    if study is None:
        raise StoppedError("The study has been deleted.")
    for row in run(progress, study):
        progress.log(f"{row['method']}: {row.get('error') or format(row['accuracy'], '.1%')}")
    return {"methods": sum("error" not in row for row in study.rows)}
