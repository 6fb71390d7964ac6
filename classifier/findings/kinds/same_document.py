"""Different photos of one physical document. They share a split, whether or not they stay."""

from collections.abc import Iterator

from classifier.findings.kinds.base import Found, Inspection
from classifier.findings.kinds.linked import Linked
from labeler import groups
from labeler.models import Link


class SameDocument(Linked):
    name, title = Link.Kind.SAME_DOCUMENT.value, "Photos of one document"
    dismissing = "Different documents"
    follows = Link.Kind.values

    def find(self, inspection: Inspection) -> Iterator[Found]:
        links = groups.links(inspection.dataset)
        photo_of = groups.joined(links.exclude(kind=self.name).values_list("earlier", "later"))
        for group in self.groups(inspection):
            photos = len({photo_of.get(member.scan, member.scan) for member in group})
            documents = {member.document or -member.scan for member in group}
            if photos > 1 and len(documents) > 1:
                reason = f"{photos} photos of one document. They are kept in one split."
                yield Found([member.scan for member in group], reason, weight=photos)
