"""Read Label Studio's JSON and JSON-MIN exports as the rows of a labels file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import cv2
import numpy as np

from idcurate.core.errors import BadFileError, UsageError
from idcurate.core.geometry import Quad
from idcurate.core.inputs import InputFile
from idcurate.core.tables import Row, column_key
from idcurate.core.text import same_key
from prado.codes import SIDE_WORDS

PICTURE_KEYS = ["image", "img", "image_url", "ocr", "url", "file"]
PICTURE_NAME = re.compile(r"\.(jpe?g|png|tiff?|webp|bmp|gif|avif|heic|jp2|pdf)($|\?)", re.I)
# What a project may call the control that names the design, where it has several.
LABEL_KEYS = ["label", "design", "class", "choice"]
# Controls that say what a column of a labels file says.
FURTHER_CONTROLS = {"side", "issuer", "year"}
ANSWERED = {"label", "side", "checked"}
# JSON-MIN puts these beside the task's data.
BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
Json = dict[str, Any]


@dataclass(frozen=True)
class Task(Row):
    """One annotation of a task, or a task that has none. `number` is the task's id."""

    is_upload: bool = False
    # In shares of the picture's width and height.
    corners: Quad | None = None


def is_json(file: InputFile) -> bool:
    return file.path.suffix.lower() == ".json" or bool(re.match(rb"\W*\[\s*\{", file.data[:100]))


def is_export(file: InputFile) -> bool:
    """Whether a file among pictures is one, as opposed to any other JSON."""
    start = file.data[:100_000].replace(b"\0", b"")  # as UTF-16 has them
    marked = re.search(rb'"(annotations|predictions|annotation_id)"\s*:', start)
    return file.path.suffix.lower() == ".json" and bool(marked and re.match(rb"[^{]*\[", start))


def read(file: InputFile) -> list[Task]:
    if file.problem:
        raise BadFileError(file.problem)
    try:
        tasks = json.loads(file.data)
    except (ValueError, RecursionError) as error:
        raise BadFileError(f"It is not valid JSON in UTF-8: {error}.") from error
    tasks = [tasks] if isinstance(tasks, dict) and "data" in tasks else tasks
    if not (isinstance(tasks, list) and all(isinstance(task, dict) for task in tasks)):
        raise BadFileError("It is not a list of tasks, as Label Studio exports under JSON.")
    rows = []
    for place, task in enumerate(tasks, 1):
        number = task["id"] if isinstance(task.get("id"), int) else place
        try:
            rows += list(_rows(number, _keyed(task)))
        except UsageError as error:
            rows.append(Task(number, {}, str(error)))
        except (AttributeError, IndexError, KeyError, TypeError, ValueError, OverflowError):
            rows.append(Task(number, {}, "It is not laid out as Label Studio writes a task."))
    return rows


def _rows(number: int, task: Json) -> Iterator[Task]:
    if "data" in task:
        data, answers = _keyed(task["data"]), [_answer(each) for each in _annotations(task)]
        # A `label` among the data is a guess that was shown to the annotator, not their answer.
        data = {f"metadata_{k}" if k in ANSWERED else k: v for k, v in data.items()}
    else:
        data, answers = _minimal(task)
    key = _picture_key(data)
    name, is_upload = _file_name(_text(data[key]))
    cells = {k: _text(v) for k, v in data.items() if k != key and not isinstance(v, dict | list)}
    for said, corners in answers or [({}, None)]:
        filled = {k: text for k, text in {**cells, **said, "file": name}.items() if k and text}
        yield Task(number, filled, is_upload=is_upload, corners=corners)


def _annotations(task: Json) -> list[list[Json]]:
    """The results of each. Skipped ones do not count, and ground truth outweighs the others."""
    if not task.keys() & {"annotations", "predictions"}:
        raise UsageError("It has no annotations. Export the project as JSON.")
    given = [_keyed(each) for each in task.get("annotations") or []]
    given = [each for each in given if each["result"] and not _is_set(each, "was_cancelled")]
    return [each["result"] for each in [a for a in given if _is_set(a, "ground_truth")] or given]


def _answer(results: list[Json]) -> tuple[dict[str, str], Quad | None]:
    chosen: dict[str, set[str]] = {}
    corners = None
    for result in map(_keyed, results):
        if result["type"] == "relation":
            continue
        control, value = column_key(result["from_name"]), _keyed(result["value"])
        if control == "corners":
            corners = _corners(value["points"])
        elif names := _names(value):
            chosen.setdefault(control, set()).update(names)
    return _cells(chosen), corners


def _minimal(task: Json) -> tuple[Json, list[tuple[dict[str, str], Quad | None]]]:
    """JSON-MIN does not tell answers from data, so the controls go by their names."""
    controls = [name for name in LABEL_KEYS if task.get(name)][:1]
    if not controls and task.get("annotation_id"):
        raise UsageError(f"It has none of {', '.join(LABEL_KEYS)}. Export the project as JSON.")
    chosen = {}
    for control in controls:
        values = task[control] if isinstance(task[control], list) else [task[control]]
        named = (_names(each) if isinstance(each, dict) else [_text(each)] for each in values)
        chosen[control] = {name for names in named for name in names}
    corners = _corners(task["corners"][0]["points"]) if task.get("corners") else None
    data = {name: value for name, value in task.items() if name not in {*BOOKKEEPING, *controls}}
    return data, [(_cells(chosen), corners)]


def _names(value: Json) -> list[str]:
    """What was picked in Choices, in a Taxonomy (its leaves), or for a region."""
    kinds = [kind for kind in value if kind in ("choices", "taxonomy") or kind.endswith("labels")]
    picked = [value[kind] if isinstance(value[kind], list) else [value[kind]] for kind in kinds]
    return [_text(each[-1] if isinstance(each, list) else each) for one in picked for each in one]


def _cells(chosen: dict[str, set[str]]) -> dict[str, str]:
    cells: dict[str, list[str]] = {}
    for control, names in chosen.items():
        is_side = all(same_key(name) in SIDE_WORDS for name in names)
        cells["side" if is_side else control] = sorted(names)
    others = [control for control in cells if control not in FURTHER_CONTROLS]
    named = [control for control in LABEL_KEYS if control in others][:1] or others
    if len(named) > 1:
        raise UsageError(
            f"The design could be under {' or '.join(named)}. Call its control 'label'."
        )
    if named:
        cells["label"] = cells.pop(named[0])
    if len(cells.get("label", [])) > 1:
        raise UsageError(f"It is labelled {' and '.join(cells['label'])}; a scan has one label.")
    return {name: ", ".join(values) for name, values in cells.items()}


def _corners(points: list[list[float]]) -> Quad:
    """From percents. The first is the document's top left, whichever way round they were drawn."""
    quad = np.array(points, np.float32) / 100
    if quad.shape != (4, 2) or not np.all(np.abs(quad) < 100) or not cv2.isContourConvex(quad):
        raise UsageError("Its corners are not four points whose edges do not cross.")
    order = [0, 1, 2, 3] if cv2.contourArea(quad, True) > 0 else [0, 3, 2, 1]
    return [[float(value) / 100 for value in points[corner]] for corner in order]


def _picture_key(data: Json) -> str:
    texts = {name: value for name, value in data.items() if isinstance(value, str) and value}
    known = [name for name in PICTURE_KEYS if name in texts][:1]
    match known or [name for name, text in texts.items() if PICTURE_NAME.search(text)]:
        case [key]:
            return key
    raise UsageError("Its data does not name one picture. Call that field 'image'.")


def _file_name(address: str) -> tuple[str, bool]:
    """The path in a URL, and whether the file was uploaded to Label Studio."""
    if not re.match(r"\w{2,}://|/data/", address):
        return address, False
    url = urlsplit(address)
    if "/data/local-files" in url.path:
        return f"/{parse_qs(url.query)['d'][0]}", False
    if upload := re.search(r"/upload/(\d+/)?(?P<name>[^/]+)$", url.path):
        return unquote(upload["name"]), True
    if url.scheme in ("", "http", "https", "file"):
        return unquote(url.path), False
    return f"/{address.split('/', 3)[3]}", False  # a bucket's key, which is not escaped


def _keyed(fields: Json) -> Json:
    return {column_key(_text(name)): value for name, value in fields.items()}


def _is_set(annotation: Json, flag: str) -> bool:
    return same_key(str(annotation.get(flag))) in ("true", "1")


def _text(value: object) -> str:
    """JSON can spell a null character and half of a surrogate pair, which no database takes."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return text.encode(errors="replace").decode().replace("\0", "").strip()
