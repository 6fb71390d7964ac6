"""COCO: each document as a box, as a polygon, and as four keypoints that say which way is up."""

import shutil
import tempfile
from pathlib import PurePosixPath
from typing import Any

import cv2
import numpy as np
from django.conf import settings

from idcurate.core.geometry import whole
from labeler.exports.base import JsonList, Writer, as_json
from labeler.exports.contents import Row

KEYPOINTS = ["top_left", "top_right", "bottom_right", "bottom_left"]
SKELETON = [[1, 2], [2, 3], [3, 4], [4, 1]]
ABSENT, VISIBLE = 0, 2


class Coco(Writer):
    usage = (
        '`pycocotools.coco.COCO("annotations/train.json")`, with the pictures in `images/train`. '
        "A scan whose corners are not known has its whole picture as its box, and no keypoints."
    )

    def begin(self) -> None:
        self._categories = {label: number for number, label in enumerate(self.contents.labels, 1)}
        self._lists: dict[str, tuple[JsonList, JsonList]] = {}

    def add(self, row: Row) -> None:
        images, annotations = self._lists.get(row.split) or self._start(row.split)
        name = PurePosixPath(row.file).name
        images.add({"id": row.scan, "file_name": name, "width": row.width, "height": row.height})
        ids = {"id": row.scan, "image_id": row.scan, "category_id": self._categories[row.label]}
        attributes = {"side": row.side, "checked": row.checked, "group": row.group}
        annotations.add({**ids, **_shape(row), "iscrowd": 0, "attributes": attributes})

    def end(self) -> None:
        for images, annotations in self._lists.values():
            images.end()
            annotations.end()
            images.file.write(',\n"annotations":')
            with annotations.file as waiting:
                waiting.seek(0)
                shutil.copyfileobj(waiting, images.file)
            images.file.write("}\n")

    def _start(self, split: str) -> tuple[JsonList, JsonList]:
        snapshot = self.contents.snapshot
        info = {"description": snapshot.dataset.name, "version": snapshot.name}
        shared = {"supercategory": "document", "keypoints": KEYPOINTS, "skeleton": SKELETON}
        categories = [{"id": n, "name": label, **shared} for label, n in self._categories.items()]
        file = self.text_file(f"annotations/{split}.json")
        file.write(f'{{"info":{as_json(info)},"licenses":[],"categories":{as_json(categories)},')
        file.write('\n"images":')
        waiting = tempfile.TemporaryFile("w+", encoding="utf-8", dir=settings.SCRATCH)  # noqa: SIM115
        self._lists[split] = JsonList(file), JsonList(waiting)
        return self._lists[split]


def _shape(row: Row) -> dict[str, Any]:
    """A corner may lie outside the picture, and COCO's shapes may not."""
    frame = np.array(whole((row.width, row.height)), np.float32)
    corners = np.array(row.quad or [], np.float32)
    area, inside = cv2.intersectConvexConvex(corners, frame) if row.quad else (0, None)
    if area <= 0 or inside is None:
        area, inside = row.width * row.height, frame
    outline = inside.reshape(-1, 2).astype(float).clip(0, frame[2]).round(1)
    low, high = outline.min(axis=0), outline.max(axis=0)
    seen = [
        (round(x, 1), round(y, 1), VISIBLE)
        if 0 <= x <= row.width and 0 <= y <= row.height
        else (0, 0, ABSENT)
        for x, y in row.quad or [[-1, -1]] * len(KEYPOINTS)
    ]
    return {
        "bbox": [*low.tolist(), *(high - low).round(1).tolist()],
        "area": round(area, 1),
        "segmentation": [outline.ravel().tolist()],
        "keypoints": [value for point in seen for value in point],
        "num_keypoints": sum(point[2] == VISIBLE for point in seen),
    }
