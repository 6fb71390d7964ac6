"""Runs in the training process."""

from pathlib import Path

from benchmarks.cnn import THESIS_SHAPE
from classifier.vision.cnn import vilas
from classifier.vision.exporting import export_onnx
from idcurate.core.progress import Progress


def export(progress: Progress, path: str) -> None:
    export_onnx(vilas.build(THESIS_SHAPE, class_count=144), Path(path), batch=1)
