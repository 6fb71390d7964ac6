import pytest

from classifier.findings.kinds import KINDS
from classifier.models.findings import Audit
from classifier.vision.specimens import FAULTS
from classifier.vision.specimens.drawing import scaled
from idcurate.core.pictures import encode_jpeg
from labeler import groups
from labeler.models import State
from tests.findings.support import API, add, audited, changed, jpeg, scan, shot
from tests.support import CODES, DESIGNS, command, run_jobs

A, B = DESIGNS[:2]
EXPECTED = {
    "wrong_label": [["flipped"], ["unlisted"]],
    "duplicate": [["original", "copy"]],
    "same_document": [["once", "again"]],
    "sides_differ": [["back", "front"]],
    "blurred": [["blurred"]],
    "glare": [["glare"]],
    "dark": [["dark"]],
    "cut_off": [["cut"]],
    "tiny": [["tiny"]],
    "unreadable": [["lost"]],
    "too_few": [["back", "flipped"]],
}


@pytest.fixture
def faulty(catalog, dataset, store, tmp_path):
    """One fault of each kind."""
    files = {
        "original": jpeg(A, 1),
        "copy": changed(jpeg(A, 1), lambda one: one.rotate(90, expand=True).resize((420, 560))),
        "once": jpeg(A, 2),
        "again": jpeg(A, 2, scene=20),
        "flipped": jpeg(A, 3),
        "unlisted": jpeg(A, 4),
        "front": jpeg(A, 5),
        "back": jpeg(B, 6),
        "blurred": encode_jpeg(FAULTS["blur"](shot(A, 7), 0, strength=1.2).pixels),
        "glare": encode_jpeg(FAULTS["flare"](shot(A, 8), 0, strength=1.2).pixels),
        "dark": encode_jpeg(shot(A, 9).pixels // 5),
        "cut": encode_jpeg(shot(A, 10).pixels[:, : int(shot(A, 10).quad[1][0]) - 90]),
        "tiny": encode_jpeg(scaled(shot(A, 11).pixels, 260)),
        "lost": jpeg(A, 12),
    }
    labels = dict.fromkeys(files, A.code) | {"flipped": B.code, "back": B.code}
    labels |= {"unlisted": "noprado"}
    named = [{f"{stem}.jpg": value for stem, value in each.items()} for each in (files, labels)]
    add(tmp_path, *named, documents={"front.jpg": "case 1", "back.jpg": "case 1"})
    (store / scan(dataset, "lost").source.file).unlink()


def unordered(found):
    return {kind: sorted(map(sorted, lines)) for kind, lines in found.items()}


def waiting(client):
    return {queue["kind"]: queue["open"] for queue in client.get(f"{API}audit/").json()["queues"]}


def put(client, finding, state, **more):
    return client.put(f"{API}findings/{finding['id']}/", {"state": state, **more}, format="json")


def first(client, kind):
    return client.get(f"{API}findings/?kind={kind}").json()["results"][0]


def test_every_kind_is_found_fixed_undone_and_dismissed(faulty, dataset, reviewer):
    def facts():
        return [*dataset.scans.values_list("state", "label").order_by("pk")], groups.kin(
            dataset
        ).keys()

    assert KINDS.keys() - EXPECTED.keys() == {"zone_differs"}  # which test_reading.py has
    assert unordered(audited(status=1)) == unordered(EXPECTED)
    for name in EXPECTED:
        kind = KINDS[name]
        finding, before, count = first(reviewer, name), facts(), waiting(reviewer)[name]
        fixed = put(reviewer, finding, "fixed")
        assert fixed.status_code == (200 if kind.fixing else 400), name
        if kind.fixing:
            assert put(reviewer, finding, "fixed").json() == fixed.json()
            assert (facts() != before, waiting(reviewer)[name]) == (True, count - 1), name
            assert put(reviewer, finding, "dismissed").status_code == 409
        for state in ("open", "dismissed", "open"):
            assert put(reviewer, finding, state).json()["state"] == state
        assert (facts(), waiting(reviewer)[name]) == (before, count), name

    for finding in reviewer.get(f"{API}findings/").json()["results"]:
        put(reviewer, finding, "dismissed")
    assert audited() == {}


def test_a_fix_does_what_its_finding_shows_unless_the_scans_have_changed(faulty, dataset, reviewer):
    assert reviewer.post(f"{API}audit/").status_code == 202
    run_jobs()
    flipped, unlisted = sorted(
        reviewer.get(f"{API}findings/?kind=wrong_label").json()["results"],
        key=lambda finding: finding["scans"][0]["file"],
    )
    assert (flipped["labelled_as"]["code"], flipped["design"]["code"]) == (B.code, A.code)
    pile = reviewer.post(f"{API}findings/pile/", {"kind": "wrong_label"}).json()["pile"]
    assert reviewer.get(f"{API}scans/count/?pile={pile}").json() == {"scans": 2}
    assert put(reviewer, flipped, "fixed").json()["scans"][0]["label"] == A.code

    reviewer.put(f"/api/v1/scans/{unlisted['scans'][0]['id']}/label/", {"label": "nodocument"})
    assert put(reviewer, unlisted, "fixed").status_code == 409
    assert waiting(reviewer)["wrong_label"] == 0

    copies, copy = first(reviewer, "duplicate"), scan(dataset, "copy")
    assert copies["scans"][0]["file"].endswith("original.jpg")  # the larger one
    assert put(reviewer, copies, "fixed", keep=scan(dataset, "dark").pk).status_code == 400
    put(reviewer, copies, "fixed", keep=copy.pk)
    assert [*dataset.scans.filter(state=State.EXCLUDED)] == [scan(dataset, "original")]


def test_it_says_what_it_left_out(catalog, dataset, tmp_path):
    files = {f"{n}.jpg": jpeg(DESIGNS[n % 2], n) for n in range(1, 11)}
    add(tmp_path, files, {f"{n}.jpg": CODES[n % 2] for n in range(1, 11)})
    assert audited() == {}
    assert "no folder of pretrained weights" in Audit.objects.get().left_out[0]


def test_an_empty_dataset_has_no_findings_and_a_missing_one_is_named(dataset, reviewer):
    assert audited() == {}
    assert "no references" in reviewer.get(f"{API}audit/").json()["left_out"][0]
    assert "no dataset 'other'" in command("audit", "other", status=2)
    assert reviewer.get(f"{API}findings/?kind=smudged").status_code == 400
