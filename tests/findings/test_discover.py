import numpy as np
import pytest

from classifier.demo_files import write_catalog
from classifier.vision import specimens
from classifier.vision.specimens.drawing import resized
from classifier.vision.specimens.layouts import make_layout
from idcurate.core.models import Job, Role
from idcurate.core.pictures import encode_jpeg
from labeler.models import Dataset
from prado.models import Design, Reference
from tests.findings.support import API, add, jpeg, scan, stems
from tests.support import CODES, DESIGNS, UNLISTED, command, run_jobs

FIRST, SECOND = specimens.make_designs(2, seed=5)  # two versions of one design


def photos(prefix, design, count):
    return {f"{prefix}{n}.jpg": jpeg(design, n) for n in range(1, count + 1)}


def discovered(*options):
    return sorted(sorted(stems(line)) for line in command("discover", "heap", *options))


def name(client, group, **fields):
    return client.put(f"{API}discoveries/{group['id']}/design/", fields, format="json")


@pytest.fixture
def group(catalog, dataset, reviewer, tmp_path):
    """Of six scans, of which a person has said of one that it is not in the catalog."""
    add(
        tmp_path, photos("new", UNLISTED, 6) | photos("old", DESIGNS[0], 2), {"new6.jpg": "noprado"}
    )
    assert reviewer.post(f"{API}discoveries/").status_code == 202
    run_jobs()
    (group,) = reviewer.get(f"{API}discoveries/").json()["results"]
    assert (group["size"], group["holders"]) == (6, 6)
    return group


def test_versions_are_told_apart_from_an_empty_catalog(dataset, tmp_path):
    strangers = {"selfie.jpg": encode_jpeg(specimens.not_a_document(1)), "z.jpg": jpeg(UNLISTED, 1)}
    add(
        tmp_path,
        photos("a", FIRST, 5) | photos("b", SECOND, 4) | photos("c", DESIGNS[1], 2) | strangers,
    )
    wanted = [["a1", "a2", "a3", "a4", "a5"], ["b1", "b2", "b3", "b4"], ["c1", "c2"]]
    assert discovered() == wanted
    assert len(discovered("--k", 4)) == dataset.discoveries.count() == 4
    assert "cannot make 14 groups" in command("discover", "heap", "--k", 14, status=2)


def test_nothing_unknown_gives_no_groups(dataset):
    assert discovered() == []
    assert "from 1 to" in command("discover", "heap", "--k", 0, status=2)


def test_naming_checks_every_scan_against_the_new_design_alone(group, dataset, reviewer, client_of):
    assert "already" in name(reviewer, group, label=CODES[0], new=True).json()["detail"]
    assert name(reviewer, group, label="a/b", new=True).status_code == 400
    assert name(reviewer, group, label="staff card", new=False).status_code == 400
    for _ in range(2):
        job = name(reviewer, group, label="staff card", new=True, side="recto").json()
    assert name(reviewer, group, label="other", new=True).status_code == 409
    run_jobs()

    best = dataset.discoveries.get().best
    reviews = int(best != scan(dataset, "new6"))
    assert Job.objects.get(pk=job["id"]).result == {
        "suggested": 6,
        "unchanged": 2,
        "to_review": reviews,
    }
    findings = reviewer.get(f"{API}findings/").json()["results"]
    assert [each["design"]["code"] for each in findings] == ["staff card"] * reviews
    assert [*dataset.scans.exclude(design=None)] == [best]
    assert (best.promoted_to.private_to, best.promoted_to.side) == (dataset.pk, "recto")

    outsider = client_of(None, "outsider")
    Dataset.objects.create(name="theirs").memberships.create(user=outsider.user, role=Role.ADMIN)
    for path in ("designs/", "datasets/theirs/designs/"):
        assert b"staff" not in outsider.get(f"/api/v1/{path}").content
    theirs = group["picture"].replace("heap", "theirs")
    assert outsider.get(group["picture"]).status_code == outsider.get(theirs).status_code == 404


def test_a_group_can_join_a_design_and_its_reference_shows_no_holder(group, dataset, reviewer):
    design = Design.objects.create(code=UNLISTED.code)
    assert name(reviewer, group, label=UNLISTED.code.lower(), new=False).status_code == 202
    run_jobs()
    assert dataset.scans.filter(suggested=design).count() == 6

    layout = make_layout(UNLISTED, UNLISTED.sides[0])
    shown = Reference.objects.get(design=design, private_to=dataset.pk).picture()
    made, holder = (
        resized(pixels, layout.blank.shape[1::-1]).mean(axis=2)
        for pixels in (shown.rgb(600), specimens.render(UNLISTED, UNLISTED.sides[0], 1))
    )
    for left, top, width, height in (layout.portrait, (*layout.fields["Surname"][:2], 100, 30)):
        place = np.s_[top + 8 : top + height - 4, left + 8 : left + width - 8]
        assert np.abs(np.diff(made[place])).mean() < 0.15 * np.abs(np.diff(holder[place])).mean()
    assert np.corrcoef(made[10:100].ravel(), holder[10:100].ravel())[0, 1] > 0.7  # the heading


def test_files_that_were_lost_since_they_were_measured_are_left_out(dataset, store, tmp_path):
    add(tmp_path, photos("a", FIRST, 3) | photos("c", DESIGNS[1], 2))
    assert len(discovered()) == 2
    for stem in ("c1", "c2"):
        (store / scan(dataset, stem).source.file).unlink()
    assert discovered() == [["a1", "a2", "a3"]]


def test_a_named_version_holds_its_own_against_its_sibling(dataset, reviewer, tmp_path):
    named, listed = (d for d in specimens.make_designs(30, seed=8) if d.code.startswith("QNB-AO"))
    command("import_catalog", write_catalog(tmp_path / "catalog", [listed]))
    known = photos("new", named, 8)
    others = {
        f"{each.code}-{n}.jpg": jpeg(each, n) for each in (named, listed) for n in range(20, 26)
    }
    add(tmp_path, known | others, dict.fromkeys(known, "noprado"))
    [group] = command("discover", "heap")
    name(reviewer, group, label=named.code, new=True)
    run_jobs()
    suggested = {file: scan(dataset, file[:-4]).suggested.code for file in others}
    assert suggested == {file: file[:12] for file in others}
