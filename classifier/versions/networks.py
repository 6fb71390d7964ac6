"""What can be done with a version that is a Keras network, and not with the papers' others."""

from classifier.methods import LEARNERS
from classifier.methods.networks import NetworkLearner
from classifier.models import ModelVersion
from idcurate.core.errors import StoppedError


def is_network(model: ModelVersion) -> bool:
    return isinstance(LEARNERS.get(model.learner), NetworkLearner)


def learner_of(model: ModelVersion) -> NetworkLearner:
    learner = LEARNERS.get(model.learner)
    if not isinstance(learner, NetworkLearner):
        raise StoppedError(f"{model} is not a Keras network.")
    return learner
