import pytest
from PIL import Image

from idcurate.core import files
from idcurate.core.models import Job
from labeler.models import Dataset, Label, Scan
from tests.support import command, picture, run_jobs, saved, upload, write_files, zipped


def labels():
    return [scan.label and str(scan.label) for scan in Scan.objects.order_by("pk")]


def import_with(folder, pictures, table, status=0):
    write_files(folder / "in", {name: picture(seed) for seed, name in enumerate(pictures)})
    write_files(folder, {"labels.csv": table})
    arguments = ["heap", folder / "in", "--labels", folder / "labels.csv"]
    return [
        each["reason"] for each in command("import_scans", *arguments, status=status)[0]["failed"]
    ]


def test_bad_files_are_listed_and_the_rest_goes_in(store, tmp_path):
    heap = {"a.jpg": picture(1), "copy.jpg": picture(1), "no_extension": picture(2, "PNG")}
    heap |= {"cut.jpg": picture(3)[:-200], ".DS_Store": b"x", "notes.txt": b"x"}
    heap["more.zip"] = zipped({"a.jpg": picture(4), "__MACOSX/._a.jpg": b"x"})
    [result] = command(
        "import_scans", "heap", write_files(tmp_path, heap), tmp_path / "gone", status=1
    )
    assert (result["added"], result["duplicates"], result["skipped"]) == (3, 1, 3)
    assert [each["file"] for each in result["failed"]] == [
        f"{tmp_path}/cut.jpg",
        f"{tmp_path}/gone",
    ]
    assert Job.objects.get().kind == "suggest"


def test_importing_again_adds_nothing_and_keeps_every_name_and_byte(store, tmp_path):
    write_files(tmp_path, {"a.jpg": picture(1), "b.jpg": picture(1)})
    command("import_scans", "heap", tmp_path / "a.jpg")
    [again] = command("import_scans", "heap", tmp_path)
    assert (again["added"], again["duplicates"]) == (0, 2)
    source = Scan.objects.get().source
    assert {each.name for each in source.names.all()} == {f"{tmp_path}/a.jpg", f"{tmp_path}/b.jpg"}
    assert files.read(source.file) == picture(1)


def test_each_page_is_a_scan_and_can_have_its_own_label(store, tmp_path):
    pages = saved(
        Image.new("L", (9, 9)), "TIFF", save_all=True, append_images=[Image.new("L", (7, 5))]
    )
    write_files(tmp_path / "in", {"two.tif": pages})
    import_with(tmp_path, [], "file,label,page\ntwo.tif,visa,2\n")
    assert list(Scan.objects.values_list("page", "width")) == [(0, 9), (1, 7)]
    assert labels() == [None, "visa"]


def test_a_labels_file_brings_hints_documents_and_metadata(annotator, tmp_path):
    table = (
        "file,label,side,issuer,year,document,Case number\n"
        "in\\A.JPG,CARD,Front,qma,2019,d1,007\n"
        "C:\\old\\in\\b.jpg,,verso,,,d1,8\n"
        "./c.jpg,noprado,,,,,\n"
    )
    import_with(tmp_path, ["a.jpg", "b.jpg", "c.jpg"], table)
    first, second, _ = Scan.objects.order_by("pk")
    assert labels() == ["card", None, "noprado"]
    assert (first.label.side, first.label.checked, second.side) == ("recto", True, "verso")
    assert first.document == second.document
    assert (second.document.issuer, second.document.year) == ("QMA", 2019)
    for wanted, scan in [("007", first), ("8", second)]:
        found = annotator.get("/api/v1/datasets/heap/scans/", {"metadata": f"Case Number={wanted}"})
        assert [each["id"] for each in found.json()["results"]] == [scan.pk]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.jpg,card,,", "could be"),
        ("z/1.jpg,card,,", "No file 'z/1.jpg'"),
        ("C:\\z\\1.jpg,card,,", "lies in another folder"),
        ("x/1.jpg,licence,,", "no design 'licence'"),
        ("x/1.jpg,card,top,", "The side is 'top'"),
        ("x/1.jpg,card,,19", "'19' is not a year"),
        ("x/1.jpg,card,,\nx/1.jpg,visa,,", "two labels"),
    ],
)
def test_a_bad_row_is_named_and_the_others_apply(store, tmp_path, row, cause):
    table = f"file,label,side,year\ny/1.jpg,visa,,\n{row}\n"
    reason, *_ = import_with(tmp_path, ["x/1.jpg", "y/1.jpg"], table, status=1)
    assert reason.startswith("Row 3: ")
    assert cause in reason
    assert labels() == [None, "visa"]


def test_an_unusable_labels_file_stops_before_the_pictures(store, tmp_path):
    write_files(tmp_path, {"a.jpg": picture(1), "labels.csv": "name,class\n"})
    message = command(
        "import_scans", "heap", tmp_path, "--labels", tmp_path / "labels.csv", status=2
    )
    assert "columns file and label" in message
    assert not Scan.objects.exists()


def test_an_import_corrects_imported_labels_but_not_a_persons(annotator, tmp_path):
    for label in ("visa", "visa", "card"):
        import_with(tmp_path, ["a.jpg"], f"file,label\na.jpg,{label}\n")
    assert [str(label) for label in Label.objects.order_by("pk")] == ["visa", "card"]
    annotator.put(f"/api/v1/scans/{Scan.objects.get().pk}/label/", {"label": "passport"})
    [reason] = import_with(tmp_path, ["a.jpg"], "file,label\na.jpg,card\n", status=1)
    assert "a person gave" in reason
    assert labels() == ["passport"]


def test_folders_can_be_labels(store, tmp_path):
    names = ["Card/1.jpg", "other/1.jpg", "visa/Back/1.jpg"]
    write_files(tmp_path, {name: picture(seed) for seed, name in enumerate(names)})
    [result] = command("import_scans", "heap", tmp_path, "--labels-from-folders", status=1)
    assert labels() == ["card", None, "visa"]
    assert Scan.objects.order_by("pk").last().label.side == "verso"
    assert "no design 'other'" in result["failed"][0]["reason"]


def test_an_upload_can_hold_its_labels_and_is_imported_once(admin):
    heap = zipped({"a.jpg": picture(1), "Labels.csv": "file,label\na.jpg,card\n"})
    sent = {"upload": upload(admin, {"heap.zip": heap})}
    assert admin.post("/api/v1/datasets/heap/imports/", sent).status_code == 202
    assert admin.post("/api/v1/datasets/heap/imports/", sent).status_code == 400
    run_jobs()
    assert labels() == ["card"]


def test_a_dataset_name_has_to_fit_in_a_url(store, tmp_path):
    assert "letters, digits" in command("import_scans", "a/b", tmp_path, status=2)


def test_a_row_never_labels_a_namesake_in_another_folder(store, tmp_path, monkeypatch):
    write_files(
        tmp_path,
        {"jan/1.jpg": picture(1), "all.csv": "file,label\nfeb/1.jpg,visa\njan/1.jpg,card\n"},
    )
    monkeypatch.chdir(tmp_path / "jan")
    [result] = command("import_scans", "heap", ".", "--labels", "../all.csv", status=1)
    assert (labels(), result["failed"][0]["reason"][:14]) == (["card"], "Row 2: No file")


def test_each_archives_labels_are_about_its_own_files(admin):
    archives = {
        f"{code}.zip": zipped({"0.jpg": picture(seed), "labels.csv": f"file,label\n0.jpg,{code}\n"})
        for seed, code in enumerate(["card", "visa"])
    }
    admin.post("/api/v1/datasets/heap/imports/", {"upload": upload(admin, archives)})
    run_jobs()
    assert labels() == ["card", "visa"]


def test_a_document_cannot_have_two_issuers(store, tmp_path):
    table = "file,label,document,issuer\na.jpg,,1,QMA\nb.jpg,,1,QMB\n"
    reasons = import_with(tmp_path, ["a.jpg", "b.jpg"], table, status=1)
    assert ["two issuers" in reason for reason in reasons] == [True, True]


def test_an_exports_manifest_brings_its_splits_along(store, tmp_path):
    import_with(
        tmp_path, list("abcde"), "file,label\n" + "".join(f"{name},card\n" for name in "abcde")
    )
    command("export", "heap", tmp_path / "out")
    command("import_scans", "copy", tmp_path / "out", "--labels", tmp_path / "out" / "manifest.csv")
    copies = Scan.objects.filter(dataset__name="copy")
    assert [scan.split for scan in copies] == [scan.source.name.split("/")[-3] for scan in copies]


@pytest.mark.parametrize("path", ["", "nowhere.zip"])
def test_a_path_that_is_empty_or_missing_makes_no_dataset(store, path):
    command("import_scans", "heap", path, status=2)
    assert not Dataset.objects.exists()
