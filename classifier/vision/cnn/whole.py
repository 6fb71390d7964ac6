"""A trained version as one Keras model, from crops to probabilities."""

from pathlib import Path

import keras

from classifier.vision.cnn.exporting import export_onnx
from classifier.vision.cnn.head import Head
from idcurate.core.progress import Progress


def assemble(parts: list[str]) -> keras.Model:
    """From a whole model's file, or from those of a backbone and a head."""
    if len(parts) == 1:
        return keras.saving.load_model(parts[0])
    from classifier.vision.cnn import network  # keras-hub takes seconds to load

    backbone, head = parts
    fitted = Head.from_bytes(Path(head).read_bytes())
    return network.build_classifier(keras.saving.load_model(backbone), fitted)


def scoring_layer(model: keras.Model) -> keras.layers.Dense:
    """The one that gives each class its score, before scores become probabilities."""
    return [layer for layer in model.layers if isinstance(layer, keras.layers.Dense)][-1]


def package(progress: Progress, parts: list[str], folder: str) -> None:
    model = assemble(parts)
    model.save(Path(folder, "model.keras"))
    progress.update("Exporting to ONNX", 0, None)
    export_onnx(model, Path(folder, "model.onnx"))
