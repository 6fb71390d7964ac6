"""Put Keras models together and export them: the backbone, and a version as a whole."""

from pathlib import Path

import keras

from classifier.vision.cnn.head import Head
from classifier.vision.exporting import export_onnx
from idcurate.core.progress import Progress


def pretrained_backbone(progress: Progress, weights: str, folder: str) -> None:
    from classifier.vision.cnn import network

    backbone = network.build_backbone(weights)
    backbone.save(Path(folder, "backbone.keras"))
    export_onnx(backbone, Path(folder, "backbone.onnx"), batch=1)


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
