"""`mix`: the matcher and the CNN together."""

from classifier.methods import cnn, matcher
from classifier.methods.base import Method, Question, version_of
from labeler.models import Dataset
from labeler.suggestions import Answer, Guess

# Keeps a design that the CNN does not know from being ruled out.
BENEFIT_OF_DOUBT = 0.05
# Of what the matcher leaves to "unknown". Under a half, so the CNN alone never names a design.
CNN_SHARE = 0.45


class MixMethod(Method):
    name = "mix"

    def __init__(self, matching: Method, network: Method) -> None:
        self.needs = (matching, network)
        self.version = version_of(matching.version, network.version, BENEFIT_OF_DOUBT, CNN_SHARE)

    def compute(self, question: Question) -> Answer:
        matched, predicted = (method.answer(question) for method in self.needs)
        return mixed(matched, predicted, question.top)


def mixed(matched: Answer, predicted: Answer, top: int) -> Answer:
    """The matcher says whether the design is in the catalog; the CNN helps to say which it is."""
    if matched["twins"]:  # the CNN could only be guessing
        return matched
    by_matcher, by_cnn = (
        {guess["design"]: guess["probability"] for guess in answer["candidates"]}
        for answer in (matched, predicted)
    )
    listed = min(1.0, sum(by_matcher.values()))
    weights = {
        design: probability * (by_cnn.get(design, 0) + BENEFIT_OF_DOUBT) ** 0.5
        for design, probability in by_matcher.items()
    }
    scale = listed / (sum(weights.values()) or 1)

    def reweighed(guess: Guess) -> Guess:
        design = guess["design"]
        share = weights.get(design, 0) * scale + (1 - listed) * CNN_SHARE * by_cnn.get(design, 0)
        return {**guess, "probability": round(share, 4)}

    guesses = {each["design"]: each for each in [*predicted["candidates"], *matched["candidates"]]}
    best = sorted(map(reweighed, guesses.values()), key=lambda guess: -guess["probability"])
    return {**matched, "candidates": best[:top]}


def load(dataset: Dataset | None) -> MixMethod:
    return MixMethod(matcher.load(dataset), cnn.load(dataset))
