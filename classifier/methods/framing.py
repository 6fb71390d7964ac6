"""Where the document is, for methods that look at it straightened."""

from classifier.methods import matcher
from classifier.methods.base import Method
from labeler.models import Dataset


def load(dataset: Dataset | None) -> Method:
    return matcher.load(dataset)
