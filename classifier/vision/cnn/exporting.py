"""Write Keras models in forms that run without TensorFlow."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from idcurate.core.progress import Progress


def export_onnx(model: keras.Model, path: Path) -> None:
    # Keras wraps grouped convolutions in XLA functions, which ONNX lacks. This inlines them.
    tf.config.run_functions_eagerly(True)
    try:
        model(np.zeros((1, *model.input_shape[1:]), np.float32))
        model.export(str(path), format="onnx", verbose=False)
    finally:
        tf.config.run_functions_eagerly(False)


def pretrained_backbone(progress: Progress, weights: str, folder: str) -> None:
    from classifier.vision.cnn import network  # keras-hub takes seconds to load

    backbone = network.build_backbone(weights)
    backbone.save(Path(folder, "backbone.keras"))
    network.export_onnx(backbone, Path(folder, "backbone.onnx"))
