"""The kinds of finding. Each is one small file and an entry in KINDS."""

from classifier.findings.kinds import (
    duplicate,
    flawed,
    same_document,
    sides_differ,
    too_few,
    wrong_label,
    zone_differs,
)
from classifier.findings.kinds.base import Kind

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        wrong_label.WrongLabel(),
        zone_differs.ZoneDiffers(),
        duplicate.Duplicate(),
        same_document.SameDocument(),
        sides_differ.SidesDiffer(),
        *flawed.KINDS,
        too_few.TooFew(),
    )
}
