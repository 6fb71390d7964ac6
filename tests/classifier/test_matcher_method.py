from classifier.methods import matcher
from classifier.methods.base import Question
from idcurate.core.pictures import Picture
from prado.models import Reference
from tests.support import CODES, DESIGNS, photo_jpeg


def question(design, **options):
    return Question(lambda: Picture(photo_jpeg(design, 1)), **options)


def test_a_picture_is_checked_against_a_few_references_alone(catalog):
    references = Reference.objects.filter(design__code=CODES[0])
    method = matcher.among(references)
    own, other = (method.answer(question(design)) for design in DESIGNS[:2])
    assert own["known"]
    assert not other["known"]
    named = {guess["design"] for answer in (own, other) for guess in answer["candidates"]}
    assert named == {references[0].design_id}
