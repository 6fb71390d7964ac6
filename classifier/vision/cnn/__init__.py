"""The CNN: a frozen pretrained backbone, and a head fitted on its embeddings.

`network`, `learning` and `child` import TensorFlow, and so belong to the child process alone.
"""

from classifier.vision.cnn.backbone import DEFAULT_WEIGHTS, PREPROCESSING, Backbone
from classifier.vision.cnn.crops import crop, reference_examples
from classifier.vision.cnn.examples import Examples
from classifier.vision.cnn.head import Head
from classifier.vision.cnn.process import export_backbone, fit

__all__ = [
    "DEFAULT_WEIGHTS",
    "PREPROCESSING",
    "Backbone",
    "Examples",
    "Head",
    "crop",
    "export_backbone",
    "fit",
    "reference_examples",
]
