from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idcurate.core.errors import ConflictError, UsageError
from labeler.models import Scan
from prado import editing
from prado.models import Design, DetailPicture, Reference
from tests.support import CODES, DESIGNS, command, import_pictures, photo_jpeg, write_files

DESIGN = "/api/v1/designs/{}/"


def labels():
    return [str(scan.label) for scan in Scan.objects.order_by("pk")]


@pytest.fixture
def identified(tmp_path):
    write_files(tmp_path, {"photo.jpg": photo_jpeg(DESIGNS[0], 1)})
    return lambda: command("identify", tmp_path / "photo.jpg")[0]["label"]


def test_a_local_design_is_created_and_edited(admin):
    assert (
        admin.post(
            "/api/v1/designs/", {"code": " Badge 2 ", "first_issued": "2019-05-01"}
        ).status_code
        == 201
    )
    page = admin.patch(
        DESIGN.format("badge 2"), {"title": "Staff", "year": 2021, "code": "x"}
    ).json()
    assert (page["code"], page["title"], page["year"], page["first_issued"]) == (
        "Badge 2",
        "Staff",
        2021,
        None,
    )
    assert page["is_local"]


@pytest.mark.parametrize("code", ["BADGE", "a/b", "..", "noprado", "x_recto", "QMA-AO-01001_7"])
def test_some_codes_are_refused(admin, code):
    Design.objects.create(code="badge")
    assert admin.post("/api/v1/designs/", {"code": code}).status_code == 400


def test_labels_and_suggestions_follow_a_merge_and_its_undoing(
    catalog, admin, identified, tmp_path
):
    alias, target = CODES[:2]
    import_pictures(tmp_path, 3, [alias, target, target])
    assert (
        admin.put(f"{DESIGN.format(alias)}merge/", {"into": target}).json()["merged_into"] == target
    )
    assert (labels(), identified()) == ([target] * 3, target)
    assert admin.get(f"{DESIGN.format(target)}usage/").json() == [{"dataset": "heap", "scans": 3}]
    assert [d["code"] for d in admin.get("/api/v1/designs/", {"q": alias}).json()["results"]] == [
        target
    ]
    assert command("export", "heap", tmp_path / "out")[0]["classes"] == 1

    admin.delete(f"{DESIGN.format(alias)}merge/")
    assert (labels(), identified()) == ([alias, target, target], alias)


def test_usage_counts_only_the_callers_datasets(catalog, client_of, tmp_path):
    import_pictures(tmp_path, 1, CODES[:1])
    assert client_of(None).get(f"{DESIGN.format(CODES[0])}usage/").json() == []


def test_a_retired_design_is_not_suggested_and_keeps_its_labels(
    catalog, admin, identified, tmp_path
):
    import_pictures(tmp_path, 1, CODES[:1])
    admin.patch(DESIGN.format(CODES[0]), {"retired": True})
    assert (labels(), identified()) == (CODES[:1], None)
    admin.patch(DESIGN.format(CODES[0]), {"retired": False})
    assert identified() == CODES[0]


def test_any_run_of_merges_keeps_labels_on_current_designs_and_can_be_undone(catalog, tmp_path):
    import_pictures(tmp_path, len(CODES), CODES)

    @settings(max_examples=20)
    @given(st.lists(st.tuples(st.sampled_from(CODES), st.sampled_from([None, *CODES])), max_size=6))
    def check(steps):
        for code, into in steps:
            design = Design.objects.get(code=code)
            with suppress(UsageError, ConflictError):
                editing.merge(design, Design.objects.get(code=into)) if into else editing.unmerge(
                    design
                )
            assert labels() == [Design.objects.get(code=each).resolved().code for each in CODES]
            assert all(each.design == each.origin.resolved() for each in Reference.objects.all())
        for code in CODES:
            editing.unmerge(Design.objects.get(code=code))
        assert labels() == CODES

    check()


def test_a_reference_is_set_aside_used_again_or_deleted(catalog, admin, identified, store):
    def set_aside():
        reference = Reference.objects.get(design__code=CODES[0], side__in=[DESIGNS[0].sides[0], ""])
        admin.delete(f"/api/v1/references/{reference.pk}/")
        return DetailPicture.objects.get()

    picture = set_aside()
    assert identified() is None
    admin.put(f"/api/v1/pictures/{picture.pk}/")
    assert identified() == CODES[0]
    admin.delete(f"/api/v1/pictures/{set_aside().pk}/")
    assert not list(store.rglob(f"{picture.sha256}*"))


def test_the_admin_creates_merges_and_filters(catalog, admin):
    listing = "/admin/prado/design/"
    admin.post(f"{listing}add/", {"code": "badge"})
    chosen = {"_selected_action": Design.objects.get(code="badge").pk}
    assert admin.get(listing, {"health": "no_reference"}).context["cl"].result_count == 1
    refused = admin.post(listing, {**chosen, "action": "merge", "into": "none"}, follow=True)
    assert b"Nothing was changed" in refused.content
    admin.post(listing, {**chosen, "action": "merge", "into": CODES[0]})
    assert [d.code for d in admin.get(listing, {"state": "merged"}).context["cl"].result_list] == [
        "badge"
    ]
