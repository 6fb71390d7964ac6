"""The same photo more than once: resized, recompressed, turned or cut out."""

from collections.abc import Iterator

from classifier.findings.kinds.base import Found, Inspection
from classifier.findings.kinds.linked import Linked
from labeler.models import Link


class Duplicate(Linked):
    name, title = Link.Kind.DUPLICATE.value, "Duplicates"
    dismissing = "Not duplicates"
    follows = [name]

    def find(self, inspection: Inspection) -> Iterator[Found]:
        for group in self.groups(inspection):
            differ = len({member.design for member in group} - {None}) > 1
            reason = f"{len(group)} copies of one photo{', labelled differently' * differ}."
            yield Found([member.scan for member in group], reason, weight=differ)
