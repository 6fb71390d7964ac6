"""A study as people read it: one report, for its page and as a file."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from classifier.models.studies import Study
from classifier.studies import report_of_aberrations, report_of_methods
from classifier.studies.report_of_aberrations import Address
from idcurate.core import files

STYLES = ["css/theme.css", "css/app.css", "css/study.css"]
SCRIPT = "js/sortable.js"


def summary(study: Study) -> str:
    scope = study.scope
    if not scope:
        return study.get_kind_display()
    if study.kind == Study.Kind.ABERRATIONS:
        return f"Faults on {_counted(len(scope['references']), 'reference')}"
    counts = "{} of {} and {}".format(
        *(_counted(scope[f"{thing}s"], thing) for thing in ("scan", "document", "design"))
    )
    if study.tested_on:
        return f"Trained on {study.dataset}, tested on {study.tested_on}: {counts}"
    return f"{_counted(scope['folds'], 'fold')} of {counts}"


def context(study: Study, address: Address) -> dict[str, Any]:
    rows = study.measured
    if not rows:
        sections = []
    elif study.kind == Study.Kind.ABERRATIONS:
        sections = list(report_of_aberrations.sections(rows, study.scope, address))
    else:
        sections = list(report_of_methods.sections(rows))
    return {
        "study": study,
        "summary": summary(study),
        "failures": [row for row in study.rows if "error" in row],
        "sections": sections,
    }


def as_one_file(study: Study) -> str:
    def embedded(method: str, fault: str) -> str:
        jpeg = files.read(study.picture_file(method, fault))
        return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"

    own = {"styles": "".join(map(_static, STYLES)), "script": _static(SCRIPT)}
    return render_to_string("studies/file.html", {**context(study, embedded), **own})


def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
