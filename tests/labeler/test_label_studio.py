import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idcurate.core.inputs import InputFile
from labeler import label_studio_tasks
from labeler.imported_labels import is_labels_file
from labeler.models import Scan
from tests.labeler.support import outcomes
from tests.labeler.test_export import CORNERS, make_automatic
from tests.support import command, import_pictures, picture, write_files


def choice(*values, control="kind", type="choices"):
    return {"from_name": control, "to_name": "image", "type": type, "value": {type: list(values)}}


def task(image, *annotations, **data):
    given = [each if isinstance(each, dict) else {"result": each} for each in annotations]
    return {"data": {"image": image, **data}, "annotations": given}


def import_tasks(folder, names, tasks, status=0):
    write_files(folder / "in", {name: picture(seed) for seed, name in enumerate(sorted(names))})
    write_files(folder, {"project.json": json.dumps(tasks)})
    arguments = ["import_scans", "heap", folder / "in", "--labels", folder / "project.json"]
    answer = command(*arguments, status=status)
    return answer if status > 1 else [each["reason"] for each in answer[0]["failed"]]


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/7/0a1b2c3d-Büro_1.jpg",
        "/data/upload/7/0a1b2c3d-B%C3%BCro_1.jpg",
        "http://localhost:8080/data/upload/7/0a1b2c3d-Büro_1.jpg",
        "/data/local-files/?d=home/me/in/may/B%C3%BCro%20%281%29.jpg",
        "s3://bucket/may/Büro (1).jpg",
        "https://example.org/may/B%C3%BCro%20(1).jpg?expires=1",
        "may/Büro (1).jpg",
    ],
)
def test_it_finds_the_picture_wherever_label_studio_kept_it(store, tmp_path, address):
    import_tasks(tmp_path, ["may/Büro (1).jpg", "may/x.jpg"], [task(address, [choice("card")])])
    assert outcomes() == ["card", "open"]


def test_only_what_an_annotator_answered_is_a_label(store, tmp_path):
    visa = [choice("visa")]
    tasks = [
        task("a.jpg", {"result": visa, "was_cancelled": True}, label="visa"),
        {**task("b.jpg"), "predictions": [{"result": visa}], "drafts": [{"result": visa}]},
        task("c.jpg", visa, {"result": [choice("card")], "ground_truth": True}),
        task("d.jpg", [choice(["QMB", "visa"], type="taxonomy"), choice("Back", control="face")]),
        task("e.jpg", [choice("card", type="rectanglelabels")], case=17),
    ]
    import_tasks(tmp_path, [f"{letter}.jpg" for letter in "abcde"], tasks)
    assert outcomes() == ["open", "open", "card", "visa", "card"]
    *_, sided, described = Scan.objects.order_by("pk")
    assert (sided.label.side, described.metadata) == ("verso", {"case": "17"})


def test_what_is_unclear_is_reported_and_the_rest_applies(store, tmp_path):
    tasks = [
        task("a.jpg", [choice("card")], [choice("visa")]),
        task("b.jpg", [choice("card", "visa")]),
        task("c.jpg", [choice("card"), choice("blurred", control="quality")]),
        {**task("/data/upload/1/0a1b2c3d-x.jpg", [choice("card")]), "id": 40},
        task("d.jpg", [choice("card", control="label"), choice("blurred", control="quality")]),
    ]
    names = ["a.jpg", "b.jpg", "c.jpg", "d.jpg", "y/x.jpg", "z/x.jpg"]
    reasons = " ".join(import_tasks(tmp_path, names, tasks, status=1))
    for cause in ["1: The same picture", "2: It is labelled", "kind or quality", "40: '0a1b2c3d-x"]:
        assert cause in reasons
    assert outcomes() == ["open"] * 3 + ["card"] + ["open"] * 2


def test_json_min_is_read_too(store, tmp_path):
    tasks = [{"image": "a.jpg", "id": 1, "choice": "card", "side": "verso", "annotation_id": 5}]
    import_tasks(tmp_path, ["a.jpg"], tasks)
    assert (outcomes(), Scan.objects.get().label.side) == (["card"], "verso")


def test_other_json_is_refused_as_labels_and_passed_over_in_uploads(store, tmp_path):
    coco = {"images": [], "annotations": []}
    assert "list of tasks" in import_tasks(tmp_path, ["a.jpg"], coco, status=2)
    assert not is_labels_file(InputFile("coco.json", json.dumps(coco).encode()))
    assert is_labels_file(InputFile("project-1.json", json.dumps([task("a.jpg")]).encode()))


def test_an_export_comes_back_with_its_splits_and_corners(store, tmp_path):
    import_pictures(tmp_path, 4, ["card", "card", "card", "visa"])
    Scan.objects.update(found_quad=CORNERS)
    make_automatic(Scan.objects.filter(design__code="visa"))
    out = tmp_path / "out"
    command("export", "heap", out, "--format", "label-studio", "--automatic")
    command("import_scans", "copy", out, "--labels", out / "tasks.json")
    copies = Scan.objects.filter(dataset__name="copy", label__isnull=False)
    assert sorted(scan.split for scan in copies) == ["test", "train", "validation"]
    for scan in copies:
        assert scan.split == Scan.objects.get(pk=scan.metadata["scan"]).split
        assert [pytest.approx(corner) for corner in CORNERS] == scan.corners


KEYS = "data image annotations result type value from_name choices taxonomy corners points label"
ODD = ["a.jpg", "s3://a", "/data/local-files/", "http://[", "\0", "\ud800"]
words = st.sampled_from([*KEYS.split(), *ODD])
values = st.recursive(
    words | st.none() | st.floats() | st.integers(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)
results = st.fixed_dictionaries({"type": words, "from_name": words, "value": values})


@given(st.dictionaries(words, values, max_size=3) | st.builds(task, words, st.lists(results)))
def test_any_task_gives_storable_cells_or_a_problem(given):
    [row, *_] = label_studio_tasks.read(InputFile("a.json", json.dumps([given]).encode()))
    assert row.problem or b"\0" not in "".join([*row.cells, *row.cells.values()]).encode()
