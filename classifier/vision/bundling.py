"""What the scripts that train the bundled networks share. This imports TensorFlow."""

import argparse
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import keras

STEPS, LEARNING_RATE = 14_000, 4e-3


def fit(
    model: keras.Model, loss: Callable[..., Any], batches: Iterator[tuple[Any, Any]], steps: int
) -> None:
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps, warmup_target=LEARNING_RATE, warmup_steps=steps // 50
    )
    model.compile(keras.optimizers.AdamW(rate, weight_decay=0.02), loss, jit_compile=True)
    for step, batch in enumerate(islice(batches, steps), 1):
        mean_loss = model.train_on_batch(*batch)
        if step % 500 == 0:
            print(f"Step {step:,} of {steps:,}: loss {mean_loss:.4f}", flush=True)
            model.reset_metrics()


def options(description: str | None, weights: Path) -> tuple[int, Path]:
    """The number of steps and the file to write, from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--to", type=Path, default=weights)
    arguments = parser.parse_args()
    return arguments.steps, arguments.to
