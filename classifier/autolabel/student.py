"""A throwaway CNN that learns from the matcher's sure answers, and asks it when in doubt."""

from collections import Counter, defaultdict

from classifier.embeddings import Embedder, prepare_backbone
from classifier.methods import cnn_examples
from classifier.methods.base import Method, Question, version_of
from classifier.methods.cnn import headed
from classifier.methods.cnn_examples import Sample
from classifier.methods.framing import QuickFraming
from classifier.methods.learning import Example
from classifier.methods.networks import NetworkJudge
from classifier.vision.cnn.head import discriminant_head
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from labeler.suggestions import Answer
from prado.models import Reference

NAME = "autolabel"
# Scans of a design's side: before the CNN may name it, and from which more teach little.
FEWEST_LESSONS, MOST_LESSONS = 3, 8
# A side is learned only if this many of its scans are still to come. Fewer are quicker to match.
WORTH_LEARNING = 25
# Of the scans so far, the share that must be of such sides. The CNN takes over half the matcher's
# time, and is sure of two in three of the scans whose side it knows: with fewer it loses time.
PAYS_FROM = 0.85
# The matcher's score from which another reference is a look-alike, to be learned beside it.
LOOKS_ALIKE = 0.15
SURE, NO_RIVAL = 0.7, 0.02


class Student(Method):
    """Its answer is unknown unless it is sure, and then the matcher has been asked too."""

    name = NAME

    def __init__(self, dataset: Dataset) -> None:
        self._framing = QuickFraming(dataset)
        self.needs = (self._framing.matcher,)
        # Whatever it had learned by then, what it was sure of stands while the catalog does.
        self.version = version_of(NAME, self._framing.version, SURE, NO_RIVAL)
        # By reference.
        self._matched = Counter[int]()
        self._lessons: defaultdict[int, dict[int, Answer]] = defaultdict(dict)
        self._lookalikes: defaultdict[int, set[int]] = defaultdict(set)
        self._made_up: dict[int, Sample] = {}
        # By scan.
        self._learned: dict[int, Sample] = {}
        self._may_name: set[cnn_examples.Class] = set()
        self._network: NetworkJudge | None = None

    @property
    def has_learned(self) -> bool:
        return self._network is not None

    def note(self, scan: int, sure: Answer) -> None:
        """Take one of the matcher's sure answers as a lesson."""
        best, *others = sure["candidates"]
        reference = best["reference"] or 0
        self._matched[reference] += 1
        self._lookalikes[reference] |= {
            each["reference"] or 0 for each in others if (each["score"] or 0) >= LOOKS_ALIKE
        }
        if len(self._lessons[reference]) < MOST_LESSONS:
            self._lessons[reference][scan] = sure

    def learn(self, progress: Progress, seen: int, left: int) -> None:
        """Fit the head again, if there is anything new and that will save time."""
        fewest = max(FEWEST_LESSONS, WORTH_LEARNING * seen / left)
        taught = [pk for pk, scans in self._matched.items() if scans >= fewest]
        common = sum(self._matched[pk] for pk in taught) / seen
        if common < PAYS_FROM and not self.has_learned:
            progress.log(f"Common designs make up {common:.0%} so far, so the matcher is quicker.")
            return
        answers = {scan: sure for pk in taught for scan, sure in self._lessons[pk].items()}
        scans = Scan.objects.select_related("source").in_bulk(answers.keys() - self._learned.keys())
        needed = set(taught).union(*(self._lookalikes[pk] for pk in taught))
        references = Reference.objects.in_bulk(needed - self._made_up.keys())
        if not (scans or references):
            return
        embedder = Embedder(prepare_backbone(progress))
        made_up = cnn_examples.of_references(progress, embedder, list(references.values()))
        self._made_up |= dict(zip(references, made_up, strict=True))
        examples = [_as_example(scan, answers[pk]) for pk, scan in scans.items()]
        for sample in cnn_examples.of_scans(progress, embedder, examples):
            assert isinstance(sample.source, Example)
            self._learned[sample.source.scan] = sample
        self._may_name = {sample.kind for sample in self._learned.values()}
        self._network = self._fitted(embedder, [*self._made_up.values(), *self._learned.values()])

    def compute(self, question: Question) -> Answer:
        matcher, network = self._framing.matcher, self._network
        if network and (answer := self._framing.at_a_glance(question, network, self._is_sure)):
            return answer
        matched = matcher.answer(question)
        quad = None if matched["known"] else question.corners or matched["quad"]
        if network and quad and self._is_sure(late := network(question, quad)):
            return late
        return {"candidates": [], "known": False, "twins": False, "quad": None}

    def _is_sure(self, answer: Answer) -> bool:
        if not answer["known"]:
            return False
        best, *others = answer["candidates"]
        return (
            (best["design"], best["side"]) in self._may_name
            and best["probability"] >= SURE
            and all(other["probability"] <= NO_RIVAL for other in others)
        )

    def _fitted(self, embedder: Embedder, samples: list[Sample]) -> NetworkJudge:
        classes = sorted({sample.kind for sample in samples})
        head = discriminant_head(cnn_examples.stacked(samples, classes), len(classes))
        return NetworkJudge(headed(embedder, head), classes)


def _as_example(scan: Scan, sure: Answer) -> Example:
    best = sure["candidates"][0]
    return Example(scan.pk, scan.stored, scan.corners or sure["quad"], best["design"], best["side"])
