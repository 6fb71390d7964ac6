"""Features of whole pictures from networks trained on ImageNet (Sicre et al., section 3.4)."""

from pathlib import Path

import numpy as np

from classifier.vision.cnn import Backbone
from classifier.vision.papers.arrays import Arrays
from classifier.vision.specimens.drawing import resized
from idcurate.core.geometry import Decodable, Pixels

SIDE = 224
POOLED, CONNECTED = ("avg", "max"), ("fc6", "fc7")
LAYERS = {"resnet18": POOLED, "resnet50": POOLED, "vgg19": (*POOLED, *CONNECTED)}
CHANNELS = {"resnet18": 512, "resnet50": 2048, "vgg19": 512}
GRAPH = "network.onnx"


def views(picture: Decodable) -> list[Pixels]:
    """The picture as the networks take it, and then its seven other turns and flips."""
    square = resized(picture.rgb(2 * SIDE), (SIDE, SIDE))
    return [np.rot90(face, turns) for face in (square, square[:, ::-1]) for turns in range(4)]


class Network:
    """From a folder that `exporting` wrote."""

    def __init__(self, name: str, folder: Path) -> None:
        self._channels = CHANNELS[name]
        self._convolutions = Backbone((folder / GRAPH).read_bytes())
        # Half a gigabyte, which all processes share when it is mapped.
        self._connected = {
            layer: [np.load(folder / f"{layer}-{part}.npy", "r") for part in ("kernel", "bias")]
            for layer in LAYERS[name]
            if layer in CONNECTED
        }

    def features(self, squares: list[Pixels]) -> Arrays:
        """By layer, a row for each square."""
        outputs = self._convolutions.embed(squares)
        average, highest, signal = np.split(outputs, [self._channels, 2 * self._channels], axis=1)
        layers = {"avg": average, "max": highest}
        for layer, (kernel, bias) in self._connected.items():
            signal = layers[layer] = np.maximum(signal @ kernel + bias, 0)
        return layers
