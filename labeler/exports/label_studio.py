"""Label Studio: tasks with their annotations, and the labelling setup that shows them."""

from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from labeler.exports.base import JsonList, Writer
from labeler.exports.contents import Row
from prado.models import Side

LOCAL_FILES = "/data/local-files/?d="


class LabelStudio(Writer):
    usage = (
        "Start Label Studio with `LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true` and "
        "`LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT` set to this folder. Give a project the setup in "
        "`label_config.xml` and a local storage for `images`, and import `tasks.json`. "
        "Automatic labels are predictions there, not annotations."
    )

    def begin(self) -> None:
        self._tasks = JsonList(self.text_file("tasks.json"))

    def add(self, row: Row) -> None:
        results = [_result("label", "choices", {"choices": [row.label]})]
        if row.side:
            results.append(_result("side", "choices", {"choices": [row.side]}))
        if row.quad:
            points = [[100 * x / row.width, 100 * y / row.height] for x, y in row.quad]
            polygon = {"points": points, "closed": True, "polygonlabels": ["document"]}
            size = {"original_width": row.width, "original_height": row.height, "image_rotation": 0}
            results.append({**_result("corners", "polygonlabels", polygon), **size})
        data = {"image": LOCAL_FILES + quote(row.file), "split": row.split}
        data |= {f"metadata_{name}": text for name, text in row.metadata.items()}
        answers = (
            {"annotations": [{"result": results}]}
            if row.checked
            else {"predictions": [{"result": results, "model_version": "idcurate"}]}
        )
        self._tasks.add({"data": {**data, "scan": row.scan, "group": row.group}, **answers})

    def end(self) -> None:
        self._tasks.end()
        view = Element("View")
        SubElement(view, "Image", name="image", value="$image", zoom="true")
        corners = SubElement(view, "PolygonLabels", name="corners", toName="image")
        SubElement(corners, "Label", value="document")
        for name, values in [("side", Side.values), ("label", self.contents.labels)]:
            choices = SubElement(view, "Choices", name=name, toName="image", showInline="true")
            choices.extend(Element("Choice", value=value) for value in values)
        indent(view)
        self.text_file("label_config.xml").write(f"{tostring(view, 'unicode')}\n")


def _result(control: str, kind: str, value: dict[str, Any]) -> dict[str, Any]:
    return {"id": control, "from_name": control, "to_name": "image", "type": kind, "value": value}
