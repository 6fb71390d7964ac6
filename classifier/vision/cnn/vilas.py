"""The network of Vilàs (2018), listings 2 and 10, trained from scratch."""

from pathlib import Path

import keras
from keras import layers

from classifier.vision.cnn.epochs import Lesson, Plan, train
from classifier.vision.cnn.examples import Pictures
from classifier.vision.exporting import export_onnx
from idcurate.core.progress import Epoch, Progress

# The thesis names neither its optimizer nor its batch size.
LEARNING_RATE = 3e-4
BATCH = 16
MAX_EPOCHS = 40
PATIENCE = 4


def build(shape: list[int], class_count: int) -> keras.Model:
    """From RGB with levels 0 to 255. Dividing by 255 is inside, so that a download has it."""
    return keras.Sequential(
        [
            keras.Input(shape, name="crop"),
            layers.Rescaling(1 / 255),
            layers.Conv2D(64, 3, activation="relu", name="conv2d_1"),
            layers.Conv2D(64, 3, activation="relu", name="conv2d_2"),
            layers.MaxPooling2D(name="max_pooling2d_1"),
            layers.Conv2D(64, 3, activation="relu", name="conv2d_3"),
            layers.MaxPooling2D(name="max_pooling2d_2"),
            layers.Conv2D(64, 3, activation="relu", name="conv2d_4"),
            layers.MaxPooling2D(name="max_pooling2d_3"),
            layers.Flatten(name="flatten_1"),
            layers.Dense(512, activation="relu", name="dense_1"),
            layers.Dropout(0.5, name="dropout_1"),
            layers.Dense(class_count, activation="softmax", name="dense_2"),
        ],
        name="vilas_cnn",
    )


def fit(
    progress: Progress,
    folder: str,
    checkpoint: str,
    class_count: int,
    seed: int,
    epochs: int | None,
) -> list[Epoch]:
    """From the pictures "training" and "validation" to model.keras and model.onnx beside them."""
    keras.utils.set_random_seed(seed)
    training, validation = Pictures.both_in(Path(folder))
    model = build(training.shape.tolist(), class_count)
    optimizer = keras.optimizers.Adam(LEARNING_RATE)
    loss = keras.losses.SparseCategoricalCrossentropy()
    plan = Plan(optimizer, loss, BATCH, epochs or MAX_EPOCHS, PATIENCE, seed)
    lessons = [Lesson(each.crops, each.classes) for each in (training, validation)]
    history = train(progress, model, plan, lessons[0], lessons[1], Path(checkpoint))
    # A copy, because the optimizer's state would treble the file.
    trained = build(training.shape.tolist(), class_count)
    trained.set_weights(model.get_weights())
    trained.save(Path(folder, "model.keras"))
    export_onnx(trained, Path(folder, "model.onnx"))
    return history
