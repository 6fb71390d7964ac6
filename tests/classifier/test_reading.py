import csv
import io
import json
from functools import cache

import numpy as np
import pytest
from PIL import Image

from classifier.vision import ocr, specimens
from classifier.vision.specimens.holders import zone
from classifier.vision.specimens.layouts import make_layout
from classifier.vision.specimens.rendering import holder_of
from idcurate.core.models import Role
from idcurate.core.pictures import encode_jpeg
from labeler import groups
from labeler.models import Dataset, Scan, Text, Zone
from prado.models import Design, Reference
from tests.support import CODES, DESIGNS, command, database_bytes, picture, run_jobs, write_files

HEAP = "/api/v1/datasets/heap/"
PASSPORT = next(design for design in DESIGNS if design.is_passport)
CARD = next(design for design in DESIGNS if not design.is_passport)
LAYOUT, HOLDER = make_layout(PASSPORT, "verso"), holder_of(PASSPORT, 1)


@cache
def taken(holder, seed, design=PASSPORT, side="verso"):
    flat = specimens.render(design, side, holder)
    return encode_jpeg(specimens.photograph(flat, seed, (1600, 1200), any_rotation=True).pixels)


def add(folder, photos, labels=()):
    rows = "".join(f"{name},{label},Zyx\n" for name, label in zip(photos, labels, strict=False))
    write_files(folder, {"labels.csv": f"file,label,case\n{rows}"})
    command(
        "import_scans",
        "heap",
        write_files(folder / "in", photos),
        "--labels",
        folder / "labels.csv",
    )
    return [Scan.objects.get(source__names__name__endswith=f"/{name}") for name in photos]


def share(rect):
    left, top, width, height = rect
    return np.divide(
        [left, top, left + width, top + height], LAYOUT.blank.shape[1::-1] * 2
    ).tolist()


def draw_fields(admin):
    left, top, room, _ = LAYOUT.fields["Surname"]
    reference = Reference.objects.get(design__code=PASSPORT.code, side="verso")
    drawn = [{"name": "surname", "box": share((left - 4, top, room, 1.3 * LAYOUT.value_size))}]
    answer = admin.put(f"{HEAP}fields/{reference.pk}/", {"drawn": drawn}, format="json")
    assert answer.status_code == 202, answer.json()
    return reference, drawn


def test_the_command_and_the_api_read_a_zone_and_store_nothing(annotator, tmp_path):
    files = {"a.jpg": taken(1, 1), "b.jpg": picture(1), "c.jpg": b""}
    found, none, bad = command("read_mrz", write_files(tmp_path, files), status=1)
    assert (found["lines"], found["valid"]) == (zone(HOLDER, PASSPORT.issuer, passport=True), True)
    assert (found["fields"]["number"], found["fields"]["surname"]) == (
        HOLDER.number,
        HOLDER.surname,
    )
    assert (none["lines"], none["valid"], bad["error"]) == ([], False, "The file is empty.")
    by_api = annotator.post("/api/v1/read_mrz/", {"file": io.BytesIO(files["a.jpg"])}).json()
    assert {**by_api, "file": found["file"]} == found
    assert not Zone.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_documents_scans_are_grouped_and_found_without_keeping_its_number(
    dataset, admin, annotator, client_of, tmp_path, settings
):
    one, again, other = add(
        tmp_path, {"1.jpg": taken(1, 1), "2.jpg": taken(1, 2), "3.jpg": taken(2, 3)}
    )
    assert command("read_mrz", "--dataset", "heap")[0]["valid"] == 3
    assert command("read_mrz", "--dataset", "heap")[0]["read"] == 0
    kin = groups.kin(dataset)
    assert kin[one.pk] == kin[again.pk] != kin[other.pk]

    def is_stored(text):
        return text.encode() in database_bytes()

    def found(text):
        return [
            scan["id"] for scan in admin.post(f"{HEAP}erasures/preview/", {"text": text}).json()
        ]

    def shown_to(client):
        return client.get(f"/api/v1/scans/{one.pk}/text/").json()["zone"]

    assert not is_stored(HOLDER.number) and not is_stored(HOLDER.surname)
    assert shown_to(admin) == {"issuer": PASSPORT.issuer, "category": "A", "text": None}
    assert (found(HOLDER.number.lower()), found(HOLDER.surname)) == ([one.pk, again.pk], [])

    admin.patch(HEAP, {"keeps_zone_text": True})
    run_jobs()
    assert shown_to(client_of(Role.REVIEWER))["text"]["surname"] == HOLDER.surname
    assert shown_to(annotator)["text"] is None
    assert found(HOLDER.surname.title()) == [one.pk, again.pk]
    assert is_stored(HOLDER.number)
    admin.patch(HEAP, {"keeps_zone_text": False})
    run_jobs()
    assert not is_stored(HOLDER.number)
    assert command("erase", "--number", HOLDER.number)[0]["scans"] == 2
    assert Zone.objects.get().scan == other


def test_the_zone_orders_twins_and_never_sets_a_label(catalog_folder, dataset, tmp_path):
    picture = (catalog_folder / f"{PASSPORT.code}_verso.jpg").read_bytes()
    twins = {"ZZZ-AO-01001_verso.jpg": picture, f"{PASSPORT.code}_verso.jpg": picture}
    command("import_catalog", write_files(tmp_path / "catalog", twins))
    add(tmp_path, {"1.jpg": taken(1, 1)})
    run_jobs()
    assert Scan.objects.get().suggested.issuer == "ZZZ"
    command("read_mrz", "--dataset", "heap")
    run_jobs()
    assert Scan.objects.get().suggested.code == PASSPORT.code
    assert command("autolabel", "heap")[0]["labelled"] == 0


def test_a_label_against_the_zone_is_a_finding_with_a_fix(catalog, admin, tmp_path, settings):
    settings.CNN_WEIGHTS = str(tmp_path / "absent")
    Design.objects.create(code="local")
    photos = {"1.jpg": taken(1, 1), "2.jpg": taken(2, 3), "3.jpg": taken(3, 4)}
    wrong, *_ = add(tmp_path, photos, [CARD.code, PASSPORT.code, "local"])
    found = [each["files"] for each in command("audit", "heap") if each["kind"] == "zone_differs"]
    assert found == [[wrong.source.name]]
    [finding] = admin.get(f"{HEAP}findings/?kind=zone_differs").json()["results"]
    admin.put(f"{HEAP}findings/{finding['id']}/", {"state": "fixed"})
    assert Scan.objects.get(pk=wrong.pk).design.code == PASSPORT.code


def test_fields_are_read_corrected_and_exported_as_crops(catalog, admin, annotator, tmp_path):
    one, other = add(tmp_path, {"1.jpg": taken(1, 1), "2.jpg": taken(2, 3)}, [PASSPORT.code] * 2)
    reference, drawn = draw_fields(admin)
    assert command("read_text", "heap") == [{"placed": 2, "unplaced": 0, "read": 2}]
    url = f"/api/v1/scans/{one.pk}/text/"
    [read] = annotator.get(url).json()["texts"]
    assert (read["text"], read["checked"]) == (HOLDER.surname, False)
    assert "is checked yet" in command(
        "export", "heap", tmp_path / "a", "--format", "text", status=3
    )

    def correct(client, text):
        texts = [{"field": "surname", "text": text, "was": read["text"]}]
        return client.put(url, {"texts": texts}, format="json").status_code

    assert [correct(annotator, "=Ø\tX "), correct(annotator, "=Ø X"), correct(admin, "Y")] == [
        200,
        200,
        409,
    ]
    assert [scan["id"] for scan in admin.get(f"{HEAP}scans/?flag=text").json()["results"]] == [
        other.pk
    ]
    drawn[0]["box"][2] -= 0.01
    admin.put(f"{HEAP}fields/{reference.pk}/", {"drawn": drawn}, format="json")
    command("read_text", "heap")
    assert Text.objects.count() == 2

    assert command("export", "heap", tmp_path / "b", "--format", "text")[0]["crops"] == 1
    line = json.loads((tmp_path / "b/labels.jsonl").read_text())
    assert (tmp_path / f"b/{line['split']}.txt").read_text() == f"{line['file']}\t=Ø X\n"
    assert ocr.read_line(np.asarray(Image.open(tmp_path / "b" / line["file"])))[0] == HOLDER.surname

    Scan.objects.filter(pk=one.pk).update(dataset=Dataset.objects.create(name="other"))
    earlier = ["--format", "text", "--snapshot", "snapshot-1"]
    assert "is checked yet" in command("export", "heap", tmp_path / "c", *earlier, status=3)


def test_a_redacted_export_hides_the_holder_or_leaves_the_scan_out(
    catalog, admin, tmp_path, monkeypatch
):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    photos = {
        "Quillfeather.jpg": taken(1, 1),
        "cover.jpg": picture(1),
        "card.jpg": taken(1, 6, CARD, "recto"),
    }
    shown, cover, card = add(tmp_path, photos, [PASSPORT.code, PASSPORT.code, CARD.code])
    out, redacted = tmp_path / "out", ["--pictures", "redacted", "--encoding", "png"]
    assert "Draw fields" in command("export", "heap", out, *redacted, status=3)
    _, [surname] = draw_fields(admin)
    assert command("export", "heap", out, *redacted)[0]["not_redactable"] == 2
    with (out / "left_out.csv").open() as file:
        reasons = {int(row["scan"]): row["reason"] for row in csv.DictReader(file)}
    assert ("laid over" in reasons[cover.pk], "no fields" in reasons[card.pk]) == (True, True)

    [path] = out.rglob("*.png")
    pixels, (left, top, width, height) = np.asarray(Image.open(path)), LAYOUT.portrait
    face = (left + 0.25 * width, top + 0.25 * height, 0.5 * width, 0.5 * height)
    for box in (surname["box"], share(face), share(LAYOUT.zone)):
        left, top, right, bottom = np.multiply(box, pixels.shape[1::-1] * 2).astype(int)
        assert not pixels[top:bottom, left:right].any()
    assert path.stem == f"{shown.pk:08}" and pixels.mean() > 80
    assert command("read_mrz", path)[0]["lines"] == []
    everything = b"".join(each.read_bytes() for each in out.rglob("*.*"))
    assert not any(word in everything for word in (b"Quill", b"Zyx", shown.source.sha256.encode()))


@pytest.mark.parametrize(
    "drawn",
    [
        [{"name": "a", "box": [0.5, 0, 0.4, 1]}],
        [{"name": "a", "box": [0, 0, 2, 1]}],
        [{"name": name, "box": [0, 0, 1, 1]} for name in "aA"],
    ],
)
def test_bad_fields_are_refused(catalog, admin, drawn):
    reference = Reference.objects.filter(design__code=CODES[0]).first()
    assert (
        admin.put(f"{HEAP}fields/{reference.pk}/", {"drawn": drawn}, format="json").status_code
        == 400
    )


@pytest.mark.parametrize("address", ["/api/v1/read_mrz/", "/api/v1/identify/"])
def test_a_file_over_the_limit_is_not_read_into_memory(annotator, monkeypatch, address):
    monkeypatch.setattr("classifier.web.MAX_FILE_BYTES", 3)
    refused = annotator.post(address, {"file": io.BytesIO(b"four")})
    assert "larger than" in refused.json()["detail"]
