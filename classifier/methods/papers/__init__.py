"""The methods of the two papers."""

from collections.abc import Callable

from classifier.methods.base import Method
from classifier.methods.learning import Learner
from labeler.models import Dataset

METHODS: dict[str, Callable[[Dataset | None], Method]] = {}
LEARNERS: dict[str, Learner] = {}
