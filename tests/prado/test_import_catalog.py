from prado.models import Design
from tests.support import command, picture, run_jobs, upload, write_files, zipped


def test_it_counts_designs_and_adds_nothing_twice(store, tmp_path):
    names = ["qma-ao-01001_recto.jpg", "QMA-AO-01001_77.JPG", "staff_card_verso.png"]
    write_files(tmp_path, {name: picture(seed) for seed, name in enumerate(names)})
    counts = {"added": 2, "changed": 0, "unchanged": 0, "failed": []}
    assert command("import_catalog", tmp_path) == [counts]
    assert command("import_catalog", tmp_path) == [{**counts, "added": 0, "unchanged": 2}]
    design = Design.objects.get(code="QMA-AO-01001")
    assert (design.issuer, design.category, design.type) == ("QMA", "A", "O")
    assert sorted(design.references.values_list("side", flat=True)) == ["", "recto"]

    write_files(tmp_path, {"Staff_Card_recto.png": picture(9)})
    assert command("import_catalog", tmp_path) == [
        {**counts, "added": 0, "changed": 1, "unchanged": 1}
    ]


def test_catalog_csv_adds_details_and_names_its_bad_rows(store, tmp_path):
    table = (
        "Code;Title;Issuer;First issued\nBADGE;Café pass;qmb;31.01.2020\nnone;x;;\nbadge;;;soon\n"
    )
    write_files(tmp_path, {"badge.jpg": picture(1), "catalog.csv": table, "bad.jpg": b"?"})
    [result] = command("import_catalog", tmp_path, status=1)
    assert [failure["reason"] for failure in result["failed"]] == [
        "It is not a picture in a supported format.",
        "Row 3: The catalog has no picture of 'none'.",
        "Row 4: 'soon' is not a date; write it as YYYY-MM-DD.",
    ]
    assert list(Design.objects.values_list("title", "issuer", "year")) == [
        ("Café pass", "QMB", 2020)
    ]


def test_an_upload_is_imported_by_a_job_and_then_dropped(admin, store):
    files = {"set.zip": zipped({"a/badge.jpg": picture(1)}), "Jane Doe.jpg": b""}
    started = admin.post("/api/v1/catalog/imports/", {"upload": upload(admin, files)})
    assert started.status_code == 202
    run_jobs()
    job = admin.get(f"/api/v1/jobs/{started.json()['id']}/").json()
    assert job["result"] == {"added": 1, "changed": 0, "unchanged": 0, "failed": 1}
    assert job["failed"] == [{"file": "Jane Doe.jpg", "reason": "The file is empty."}]
    assert not list((store / "uploads").iterdir())


def test_search_forgives_case_and_accents_and_puts_codes_first(annotator):
    for code, title in [("AAA-BO-01001", "Carte d'identité qma"), ("QMA-AO-01001", "Паспорт")]:
        Design.objects.create(code=code, title=title)

    def search(text):
        return [d["code"] for d in annotator.get("/api/v1/designs/", {"q": text}).json()["results"]]

    assert search("IDENTITE carte") == ["AAA-BO-01001"]
    assert search("ПАСП") == ["QMA-AO-01001"]
    assert search("qma") == ["QMA-AO-01001", "AAA-BO-01001"]
    assert search("%") == []


def test_a_file_called_by_its_side_is_of_its_folders_design(store, tmp_path):
    names = ["a/recto.jpg", "b/Back.jpg", "QMA-BO-01001-verso.jpg"]
    command(
        "import_catalog", write_files(tmp_path, {name: picture(n) for n, name in enumerate(names)})
    )
    found = set(Design.objects.values_list("code", "references__side"))
    assert found == {("a", "recto"), ("b", "verso"), ("QMA-BO-01001", "verso")}
