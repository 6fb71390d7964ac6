"""Fine-tune the backbone, so that each crop's embedding moves towards its class's prototype."""

from pathlib import Path
from typing import Any

import keras
from keras import layers, ops

from classifier.vision.cnn import network
from classifier.vision.cnn.epochs import Lesson, Plan, train
from classifier.vision.cnn.examples import Examples, Pictures
from classifier.vision.cnn.head import discriminant_head
from classifier.vision.cnn.whole import scoring_layer
from classifier.vision.exporting import export_onnx
from idcurate.core.progress import Epoch, Progress

LEARNING_RATE = 2e-5
BATCH = 16
MAX_EPOCHS = 10
PATIENCE = 2
# The head is already right on nearly every example. Asking for this lead in cosine leaves
# something to learn.
MARGIN = 0.3


def fit(
    progress: Progress,
    folder: str,
    checkpoint: str,
    class_count: int,
    seed: int,
    epochs: int | None,
) -> list[Epoch]:
    """From the folder's pretrained.keras, embedded.npz and pictures to backbone.keras and .onnx."""
    keras.utils.set_random_seed(seed)
    head = discriminant_head(Examples.load(Path(folder, "embedded.npz")), class_count)
    backbone = keras.saving.load_model(Path(folder, "pretrained.keras"))
    classifier = network.build_classifier(backbone, head)
    model = keras.Model(classifier.input, scoring_layer(classifier).output)
    for layer in model.layers:
        layer.trainable = layer is backbone
    for layer in backbone._flatten_layers():
        # Statistics from batches this small would undo the pretrained ones.
        if isinstance(layer, layers.BatchNormalization):
            layer.trainable = False

    def loss(classes: Any, cosines: Any) -> Any:
        own = ops.one_hot(ops.cast(ops.reshape(classes, [-1]), "int32"), class_count)
        logits = float(head.sharpness) * (cosines - MARGIN * own)
        return ops.categorical_crossentropy(own, logits, from_logits=True)

    optimizer = keras.optimizers.Adam(LEARNING_RATE)
    plan = Plan(optimizer, loss, BATCH, epochs or MAX_EPOCHS, PATIENCE, seed)
    training, validation = (
        Lesson(each.crops, each.classes) for each in Pictures.both_in(Path(folder))
    )
    history = train(progress, model, plan, training, validation, Path(checkpoint))
    backbone.trainable = False
    backbone.save(Path(folder, "backbone.keras"))
    progress.update("Exporting to ONNX", 0, None)
    export_onnx(backbone, Path(folder, "backbone.onnx"), batch=1)
    return history
