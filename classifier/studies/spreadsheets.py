"""A study's figures as CSV tables."""

import csv
import io
from collections.abc import Callable, Iterator

from classifier.models.studies import Study
from classifier.studies.parts import Row
from classifier.studies.report_of_methods import MEASURES
from idcurate.core.errors import UsageError
from idcurate.core.text import inert_cell

Lines = Iterator[list[object]]
EXTRACTION = ["extraction_ms", "extraction_ms_deviation", "keypoints", "spread"]


def _with_ends(*measures: str) -> list[object]:
    return [f"{measure}{end}" for measure in measures for end in ("", "_low", "_high")]


def _figures(row: Row, *measures: str) -> list[object]:
    return [value for key in measures for value in (row[key], *row[f"{key}_interval"])]


def _results(study: Study) -> Lines:
    yield ["method", *_with_ends(*MEASURES), "ms_per_scan"]
    for row in study.measured:
        yield [row["method"], *_figures(row, *MEASURES), row["ms_per_scan"]]


def _confusion(study: Study) -> Lines:
    yield ["method", "label", "answer", "scans"]
    for row in study.measured:
        yield from ([row["method"], *pair] for pair in row["confusion"])


def _sizes(study: Study) -> Lines:
    yield ["method", "scans_per_design", *_with_ends("accuracy", "top1")]
    for row in study.measured:
        for each in row["by_size"]:
            yield [row["method"], each["size"], *_figures(each, "accuracy", "top1")]


def _conditions(study: Study) -> Lines:
    keys = ["fault", "strength", "accuracy", "top1", "keypoints"]
    yield ["method", *keys]
    for row in study.measured:
        yield from ([row["method"], *map(each.get, keys)] for each in row["conditions"])


def _matches(study: Study) -> Lines:
    yield ["method", "fault", "strength", "label", "rank", "answer", "probability"]
    for row in study.measured:
        for each in row["conditions"]:
            for label, matches in zip(study.scope["references"], each["matches"], strict=True):
                start = [row["method"], each["fault"], each["strength"], label]
                yield from ([*start, rank, *match] for rank, match in enumerate(matches, 1))


def _speed(study: Study) -> Lines:
    keys = ["method", "ms_per_scan", *EXTRACTION]
    yield [*keys]
    yield from ([*map(row.get, keys)] for row in study.measured)


def tables(study: Study) -> dict[str, Callable[[Study], Lines]]:
    if study.kind == Study.Kind.ABERRATIONS:
        return {"results": _conditions, "matches": _matches, "speed": _speed}
    sizes = {"sizes": _sizes} if study.sizes else {}
    return {"results": _results, "confusion": _confusion, **sizes}


def as_csv(study: Study, table: str) -> bytes:
    if table not in tables(study):
        raise UsageError(f"This study's tables are {', '.join(tables(study))}.")
    text = io.StringIO()
    csv.writer(text).writerows(
        [inert_cell(cell) if isinstance(cell, str) else cell for cell in line]
        for line in tables(study)[table](study)
    )
    return text.getvalue().encode("utf-8-sig")
