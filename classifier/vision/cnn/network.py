"""The CNN as Keras models, from layers that load without any code of ours."""

import keras
import keras_hub
import numpy as np
from keras import layers, ops

from classifier.vision.cnn.crops import CROP_SIZE
from classifier.vision.cnn.head import Head
from idcurate.core.errors import StoppedError

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225])
# A design is what lies where, so middle layers kept as coarse grids tell known designs from
# unknown ones better than the last layer's average does. Each has its pool's size and stride.
GRIDS = {"block_2_2": ((4, 4), (4, 4)), "block_3_0": ((4, 3), (2, 3))}
CROP_SHAPE = (CROP_SIZE[1], CROP_SIZE[0], 3)


def build_backbone(weights: str) -> keras.Model:
    """From RGB crops with levels 0 to 255 to embeddings."""
    trunk = _pretrained_trunk(weights)
    crop = keras.Input(CROP_SHAPE, name="crop")
    levels = imagenet_levels(crop)
    # An outline does not say which way is up, so both ways are added together.
    views = trunk(levels), trunk(levels[:, ::-1, ::-1])
    parts = []
    for upright, turned, (size, stride) in zip(*views, GRIDS.values(), strict=True):
        grid = layers.AveragePooling2D(size, stride)(upright + turned)
        # Taking away each channel's mean removes most of the light and the camera.
        pattern = grid - ops.mean(grid, axis=(1, 2), keepdims=True)
        parts.append(layers.UnitNormalization()(layers.Flatten()(pattern)))
    return keras.Model(crop, layers.Concatenate(name="embedding")(parts), name="backbone")


def imagenet_levels(rgb: keras.KerasTensor) -> keras.KerasTensor:
    scale, offset = 1 / (255 * IMAGENET_SPREAD), -IMAGENET_MEAN / IMAGENET_SPREAD
    return layers.Rescaling(scale.tolist(), offset.tolist())(rgb)


def _pretrained_trunk(weights: str) -> keras.Model:
    try:
        network = keras_hub.models.Backbone.from_preset(weights)
        outputs = [network.get_layer(name).output for name in GRIDS]
    except Exception as error:  # the hub client and each weight reader have types of their own
        reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        raise StoppedError(
            f"The MobileNetV3-Large weights could not be loaded from {weights} ({reason}). "
            "Check the connection, or name a folder that holds them. The matcher works without."
        ) from error
    trunk = keras.Model(network.input, outputs, name="mobilenet")
    trunk.trainable = False
    return trunk


def build_classifier(backbone: keras.Model, head: Head) -> keras.Model:
    """From crops to the same probabilities as `Head.probabilities` gives."""
    width, class_count = head.prototypes.shape
    whitening = layers.Dense(width, name="whitening")
    prototypes = layers.Dense(class_count, use_bias=False, name="prototypes")
    crop = keras.Input(CROP_SHAPE, name="crop")
    cosines = prototypes(layers.UnitNormalization()(whitening(backbone(crop))))
    whitening.set_weights([head.whitening, -head.centre @ head.whitening])
    prototypes.set_weights([head.prototypes])
    shares = layers.Softmax()(layers.Rescaling(head.sharpness)(cosines))
    margins = layers.Rescaling(head.steepness, (-head.steepness * head.thresholds).tolist())
    known = layers.Activation("sigmoid")(ops.max(margins(cosines), axis=1, keepdims=True))
    return keras.Model(crop, layers.Multiply(name="probabilities")([shares, known]), name="cnn")
