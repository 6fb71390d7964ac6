"""Set a method up so that it knows nothing of the scans that it will be tested on."""

import uuid
from collections.abc import Collection, Sequence

from django.db.models import Q, QuerySet

from classifier.methods import LEARNERS, METHODS, cnn
from classifier.methods.base import Method
from classifier.methods.matcher import MatcherMethod
from classifier.methods.mix import MixMethod
from classifier.methods.papers.learning import PaperLearner
from classifier.methods.papers.pairwise import PairwiseMethod
from classifier.models import ModelVersion
from classifier.models.studies import Study
from classifier.studies.folds import Case, k_folds
from classifier.vision.matcher import DEFAULT_CALIBRATION, Hints
from classifier.vision.papers.extractors import EXTRACTORS
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress
from prado.catalog import references_for
from prado.models import Reference

# Some hours of one core.
MOST_PAIRS = 1_000_000
VALIDATION_PARTS = 5


def learns(name: str) -> bool:
    return name in LEARNERS or name == MixMethod.name


class Bench:
    """One set of training scans. Its models stay out of the registry."""

    def __init__(
        self, study: Study, training: Sequence[Case], promoted: Collection[int] = ()
    ) -> None:
        """`promoted` has the dataset's own references that may answer."""
        self._study, self._training, self._promoted = study, training, promoted
        self._models: dict[str, ModelVersion] = {}

    def method(self, progress: Progress, name: str) -> Method:
        if name in LEARNERS:
            return LEARNERS[name].method(self._models.get(name) or self._fit(progress, name))
        if name in EXTRACTORS:
            return PairwiseMethod(name, self._references())
        if name == MatcherMethod.name:
            # The dataset's own calibration was fitted to the test scans too.
            return MatcherMethod(self._references(), DEFAULT_CALIBRATION)
        if name == MixMethod.name:
            return MixMethod(*(self.method(progress, each) for each in ("matcher", cnn.NAME)))
        return METHODS[name](None)

    def discard(self, name: str) -> None:
        """Free a model's files. The CNN's stay for the mix."""
        if name != cnn.NAME and (model := self._models.pop(name, None)):
            files.delete_folder(model.folder)

    def _references(self) -> QuerySet[Reference]:
        allowed = Q(private_to=None) | Q(pk__in=self._promoted)
        return references_for(self._study.dataset_id).filter(allowed)

    def _fit(self, progress: Progress, name: str) -> ModelVersion:
        study, learner = self._study, LEARNERS[name]
        folder = f"{models_folder(study)}/{uuid.uuid4()}"
        model = ModelVersion(dataset=study.dataset, method=name, folder=folder)
        parts = self._training, list[Case]()
        # The networks stop early by scans that they do not train on. The others need none.
        if not isinstance(learner, PaperLearner):
            folds = k_folds(self._training, VALIDATION_PARTS, study.seed)
            parts = folds[-1] if len(folds) == VALIDATION_PARTS else parts
        training, validation = ([case.example for case in part] for part in parts)
        learner.fit(progress, model, training, validation, study.seed)
        self._models[name] = model
        return model


def models_folder(study: Study) -> str:
    return f"{study.folder}/models"


def make_ready(progress: Progress, method: Method, hints: Sequence[Hints]) -> None:
    """Describe the references that pairwise matching will meet, so that this is not timed."""
    if isinstance(method, PairwiseMethod):
        rivals = {each: method.rivals(each) for each in set(hints)}
        if (pairs := sum(len(rivals[each]) for each in hints)) > MOST_PAIRS:
            raise StoppedError(
                f"It would compare {pairs:,} pairs of pictures at a time; the limit is "
                f"{MOST_PAIRS:,}. Take a smaller sample, or give the scans their issuers."
            )
        method.describe(progress, {reference for part in rivals.values() for reference in part})
