"""The CNN: a pretrained backbone, and a head fitted on its embeddings.

Modules that import Keras belong to the training process alone, which `run_task` starts.
"""

from classifier.vision.cnn.backbone import DEFAULT_WEIGHTS, PREPROCESSING, Backbone
from classifier.vision.cnn.crops import crop, reference_examples
from classifier.vision.cnn.examples import Examples
from classifier.vision.cnn.head import Head
from classifier.vision.cnn.process import export_backbone, run_task

__all__ = [
    "DEFAULT_WEIGHTS",
    "PREPROCESSING",
    "Backbone",
    "Examples",
    "Head",
    "crop",
    "export_backbone",
    "reference_examples",
    "run_task",
]
