"""Export a pretrained network for `networks`. This runs in the training process."""

from pathlib import Path

import keras
import keras_hub
import numpy as np
from keras import layers

from classifier.vision.cnn.network import imagenet_levels
from classifier.vision.exporting import export_onnx
from classifier.vision.papers.networks import CONNECTED, GRAPH
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress

VGG_MEAN_BGR = np.array([103.939, 116.779, 123.68])


def export(progress: Progress, name: str, weights: str, side: int, folder: str) -> None:
    """The graph takes RGB levels from 0 to 255.

    It gives the last convolution's averages, then its maxima, then any input of fc6.
    """
    square = keras.Input((side, side, 3))
    try:
        if name == "vgg19":
            maps, *further = _vgg19(square, weights, Path(folder))
        else:
            maps, further = _resnet(square, weights), []
    except Exception as error:  # each downloader and weight reader has types of its own
        reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        raise StoppedError(
            f"The weights of {name} could not be loaded ({reason}). Check the connection, or "
            "name a folder that holds them in IDCURATE_PAPER_WEIGHTS."
        ) from error
    pooled = [layers.GlobalAveragePooling2D()(maps), layers.GlobalMaxPooling2D()(maps)]
    export_onnx(
        keras.Model(square, layers.Concatenate()([*pooled, *further])), Path(folder, GRAPH), batch=1
    )


def _resnet(square: keras.KerasTensor, weights: str) -> keras.KerasTensor:
    return keras_hub.models.Backbone.from_preset(weights)(imagenet_levels(square))


def _vgg19(square: keras.KerasTensor, weights: str, folder: Path) -> list[keras.KerasTensor]:
    vgg = keras.applications.VGG19(weights=weights, input_shape=square.shape[1:])
    for layer, keras_name in zip(CONNECTED, ("fc1", "fc2"), strict=True):
        kernel, bias = vgg.get_layer(keras_name).get_weights()
        np.save(folder / f"{layer}-kernel.npy", kernel)
        np.save(folder / f"{layer}-bias.npy", bias)
    outputs = [vgg.get_layer(name).output for name in ("block5_conv4", "flatten")]
    levels = layers.Rescaling(1, (-VGG_MEAN_BGR).tolist())(keras.ops.flip(square, 3))
    return list(keras.Model(vgg.input, outputs)(levels))
