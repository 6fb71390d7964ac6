"""Change designs by hand: create, merge and undo that, and decide about their pictures."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from idcurate.core import files, hooks
from idcurate.core.errors import ConflictError, UsageError
from prado.catalog import announce_change, find_design, shared_references
from prado.codes import checked_code
from prado.models import Design, DetailPicture, Reference


def new_code(code: str) -> str:
    code = checked_code(code)
    if existing := find_design(code):
        raise UsageError(f"There is a design '{existing}' already.")
    return code


def update(design: Design, **fields: Any) -> Design:
    for name, value in fields.items():
        setattr(design, name, value)
    is_year_alone = "year" in fields and "first_issued" not in fields
    if is_year_alone and design.first_issued and design.first_issued.year != design.year:
        design.first_issued = None
    design.save()
    announce_change()
    return design


@transaction.atomic
def merge(design: Design, into: Design) -> None:
    """Make `design` an alias. Its references and labels count for `into` until `unmerge`."""
    design.refresh_from_db()
    target = Design.objects.get(pk=into.pk).resolved()
    if design.merged_into:
        raise ConflictError(f"{design} is merged into {design.merged_into} already.")
    if target == design:
        raise UsageError("A design cannot be merged into itself or into its own alias.")
    if target.retired:
        raise UsageError(f"{target} is retired.")
    _redirect(design, target)


@transaction.atomic
def unmerge(design: Design) -> None:
    _redirect(design, None)


@transaction.atomic
def use_as_reference(picture: DetailPicture) -> None:
    """For a picture of unknown kind, once a person has seen that it shows a whole side."""
    kept = {"file": picture.file, "number": picture.number, "caption": picture.caption}
    picture.design.own_references.get_or_create(
        sha256=picture.sha256, private_to=None, defaults=kept
    )
    picture.delete()
    announce_change()


@transaction.atomic
def set_aside(reference: Reference) -> None:
    """The opposite, for example for a UV view. Importing it again does not bring it back."""
    if reference.shared_by:  # a holder's picture must not stay on show among the unused ones
        stop_sharing(reference)
        return
    reference.origin.detail_pictures.create(
        sha256=reference.sha256,
        file=reference.file,
        number=reference.number,
        caption=reference.caption,
        is_feature=False,
    )
    reference.delete()
    announce_change()


@transaction.atomic
def share(reference: Reference) -> None:
    """Put a dataset's own reference into the catalog, where every user sees it."""
    if reference.design.private_to:
        raise UsageError(f"Only its dataset knows the design {reference.design}.")
    private = Reference.objects.filter(pk=reference.pk, private_to__isnull=False)
    same = shared_references().filter(origin=reference.origin_id, sha256=reference.sha256)
    if same.exclude(pk=reference.pk).exists():
        raise ConflictError("The catalog has this picture already.")
    if private.update(shared_by=F("private_to"), private_to=None, updated=timezone.now()):
        announce_change()


def stop_sharing(reference: Reference) -> None:
    shared = Reference.objects.filter(pk=reference.pk, shared_by__isnull=False)
    if shared.update(private_to=F("shared_by"), shared_by=None, updated=timezone.now()):
        announce_change()


def delete_picture(picture: DetailPicture) -> None:
    """With its file and what was cached of it, unless another design has the same picture."""
    picture.delete()
    same = {"sha256": picture.sha256, "file": picture.file}
    if not any(kind.objects.filter(**same).exists() for kind in (Reference, DetailPicture)):
        files.delete_with_caches(picture.file)


def _redirect(design: Design, target: Design | None) -> None:
    design.merged_into = target
    design.save()
    family, now_stands_for = _with_aliases(design), design.resolved()
    moved = Reference.objects.filter(origin__in=family)
    moved.update(design=now_stands_for, updated=timezone.now())
    for hook in hooks.designs_redirected:
        hook(family, now_stands_for.pk)
    announce_change()


def _with_aliases(design: Design) -> list[int]:
    return [design.pk, *(pk for alias in design.aliases.all() for pk in _with_aliases(alias))]
