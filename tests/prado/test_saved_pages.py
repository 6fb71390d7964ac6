import re
import unicodedata
from codecs import BOM_UTF8
from email import policy
from email.message import EmailMessage
from urllib.parse import quote, urljoin

import pytest

from benchmarks import prado_site_pages as pages
from benchmarks.prado_site_designs import Country, Document, Feature, Side, picture
from prado import editing
from prado.models import Design, DetailPicture, Reference
from prado.unused_files import tidied_afterwards
from tests.prado.support import reasons, whole_catalog
from tests.support import command, run_jobs, upload, write_files, zipped

pytestmark = pytest.mark.usefixtures("index_updates")

CODE = "QMA-BO-01001"
RECTO, VERSO, UV, LEAF = 100001, 100002, 100003, 100004
CARD = Document(
    CODE,
    "CARTE D'ESSAI • ΔΕΛΤΙΟ",
    None,
    [
        Side("Recto - identity", RECTO, [Feature("UV feature", "", "Glows.", [UV])]),
        Side("Verso", VERSO),
        Side("Fold-out leaf", LEAF),
    ],
)
SOURCE = re.compile(r'(?<=src=")[^"]+|(?<=href=")[^"]+\.css')
WHOLE = [(RECTO, "recto", False), (VERSO, "verso", False)]


def list_page(*numbers):
    entry = Document(CODE, "CARTE", None, [Side("", n) for n in numbers or (RECTO, VERSO)])
    return pages.listing(Country("QMA", 2020), [entry], "../")


def document_page(era=2022):
    return pages.document_page(Country("QMA", era), CARD, "01.01.2026")


def content_of(source):
    number = re.search(r"\d{6}", source)
    return (
        b"p {}" if "css" in source else picture(int(number[0]) if number else 0, "thumb" in source)
    )


def complete(text, name="Page", suffix="_files", escape=str):
    """As "Web page, complete" saves it."""
    folder = name + suffix
    frame = f'<iframe src="./{folder}/frame.html"></iframe></body>'
    files = {f"{folder}/frame.html": "<html></html>", f"{folder}/app.js.download": "let a"}

    def save(source):
        path = f"{folder}/{source[0].split('?')[0].rpartition('/')[2]}"
        files[path] = content_of(source[0])
        return escape(f"./{path}")

    return {f"{name}.html": SOURCE.sub(save, text).replace("</body>", frame), **files}


def mhtml(text):
    url = f"http://site.invalid/prado/en/{CODE}/index.html"
    message = EmailMessage(policy.SMTP.clone(max_line_length=998))
    message["From"] = "<Saved by Blink>"
    message.add_related(text, "html", cte="quoted-printable", headers=[f"Content-Location: {url}"])
    for source in SOURCE.findall(text):
        location = f"Content-Location: {urljoin(url, source).replace(' ', '%20')}"
        message.add_related(content_of(source), "image", "jpeg", headers=[location])
    return message.as_bytes()


@pytest.fixture
def bring(store, tmp_path_factory):
    def run(files, status=0):
        folder = write_files(tmp_path_factory.mktemp("saved"), files)
        return command("import_catalog", folder, status=status)[0]

    return run


def references():
    return sorted((int(r.number), r.side, r.is_thumbnail) for r in Reference.objects.all())


def details():
    return sorted((int(each.number), each.is_feature) for each in DetailPicture.objects.all())


def decomposed(files):
    return {unicodedata.normalize("NFD", name): data for name, data in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        complete(document_page()),
        complete(document_page(), "PRADO – é #1", "-Dateien", quote),
        {"all.zip": zipped(decomposed(complete(document_page(), "Pièce", "_fichiers")))},
        complete(document_page(), "PRADO - a page", escape=lambda path: quote(path[2:])),
        {"page.mhtml": mhtml(document_page())},
        {"all.zip": zipped({"page.mht": mhtml(document_page())})},
        *(
            {"page.mhtml": start + mhtml(document_page()).replace(b"\r\n", end)}
            for start, end in [(b"", b"\n"), (b"", b"\r"), (b"", b"\r\r\n"), (BOM_UTF8, b"\r\n")]
        ),
    ],
)
def test_a_saved_document_page_gives_its_design_and_nothing_else(bring, files):
    assert bring(files) == {"added": 1, "changed": 0, "unchanged": 0, "failed": []}
    assert Design.objects.get().title == CARD.title
    assert (references(), details()) == (WHOLE, [(UV, True), (LEAF, False)])
    assert bring(files) == {"added": 0, "changed": 0, "unchanged": 1, "failed": []}


def test_pages_can_be_uploaded(admin):
    files = {n: d.encode() if isinstance(d, str) else d for n, d in complete(list_page()).items()}
    admin.post("/api/v1/catalog/imports/", {"upload": upload(admin, files)})
    run_jobs()
    assert references() == [(RECTO, "recto", True), (VERSO, "verso", True)]


@pytest.mark.parametrize(
    "thumbnails", [complete(list_page()), {"page.mhtml": mhtml(document_page(2026))}]
)
@pytest.mark.parametrize(
    "full",
    [complete(document_page()), {f"{CODE}_{n}.jpg": picture(n) for n in (RECTO, VERSO)}],
)
def test_a_full_picture_replaces_its_thumbnail_for_good(bring, thumbnails, full, store):
    bring(thumbnails)
    assert references() == [(RECTO, "recto", True), (VERSO, "verso", True)]
    indexed = list(Reference.objects.values_list("pk", flat=True))
    assert bring(full)["changed"] == 1
    assert references() == WHOLE
    assert not Reference.objects.filter(pk__in=indexed).exists()
    bring(thumbnails)
    assert references() == WHOLE
    assert stored_files(store) == files_in_use()


def stored_files(store):
    return {
        str(path.relative_to(store)) for path in store.glob("references/**/*") if path.is_file()
    }


def files_in_use():
    return {row.file for row in [*Reference.objects.all(), *DetailPicture.objects.all()]}


def test_unused_files_go_with_their_caches_once_no_other_import_runs(bring, store):
    bring(complete(list_page()))
    for reference in Reference.objects.all():
        (store / f"{reference.file}.features").touch()
    with tidied_afterwards():
        bring({f"{CODE}_{RECTO}.jpg": picture(RECTO)})
        assert len(stored_files(store)) == 5
    kept = Reference.objects.get(number=VERSO).file
    assert stored_files(store) == {*files_in_use(), f"{kept}.features"}


@pytest.mark.parametrize("order", [list, reversed])
def test_the_document_page_decides_what_a_thumbnail_was(bring, order):
    for files in order([complete(list_page(VERSO, UV)), complete(document_page())]):
        bring(files)
    assert (references(), details()) == (WHOLE, [(UV, True), (LEAF, False)])
    assert Design.objects.get().title == CARD.title


def test_what_a_person_decided_outlasts_every_import(bring):
    bring({"page.mhtml": mhtml(document_page(2026))})
    editing.set_aside(Reference.objects.get(number=VERSO))
    editing.use_as_reference(DetailPicture.objects.get(number=LEAF))
    private = Design.objects.get().own_references.create(number=RECTO, private_to=1, file="x")
    for files in [
        complete(list_page()),
        complete(document_page()),
        {f"{CODE}_{n}.jpg": picture(n) for n in (VERSO, UV, LEAF)},
        {f"{CODE}_verso.jpg": picture(VERSO)},
    ]:
        Reference.objects.filter(pk=private.pk).update(file=Reference.objects.first().file)
        bring(files)
        assert [number for number, _, _ in references()] == [RECTO, RECTO, LEAF]
        assert details() == [(VERSO, False), (UV, True)]
    assert "thumbnails/" not in str(whole_catalog())
    assert Reference.objects.get(pk=private.pk).caption == ""


def test_a_picture_from_a_folder_is_not_doubled_by_its_page(bring):
    bring({f"{CODE}.jpg": picture(RECTO)})
    bring(complete(document_page()))
    assert references() == WHOLE


def test_a_thumbnail_gives_way_to_its_full_picture_even_if_that_is_set_aside(bring):
    bring({f"{CODE}.jpg": picture(RECTO)})
    editing.set_aside(Reference.objects.get())
    bring(complete(list_page()))
    bring(complete(document_page()))
    assert (references(), details()) == (WHOLE[1:], [(RECTO, False), (UV, True), (LEAF, False)])


def test_a_teams_own_numbers_may_repeat(bring):
    bring({f"a/{CODE}_1.jpg": picture(1), f"b/{CODE}_1.jpg": picture(2)})
    assert Reference.objects.count() == 2


def test_a_saved_challenge_or_error_page_is_a_failure_that_says_so(bring):
    files = complete(pages.NOT_FOUND, "b") | {"a.mhtml": mhtml(pages.CHALLENGE)}
    result = bring({**files, f"{CODE}_1.jpg": pages.CHALLENGE}, status=1)
    said = [re.search("browser check|error page", reason)[0] for reason in reasons(result)]
    assert said == ["browser check", "browser check", "error page"]
    assert not Design.objects.exists()


def test_a_page_without_its_folder_says_so_and_gives_the_fields(bring):
    result = bring({"Page.html": complete(document_page())["Page.html"]}, status=1)
    assert "together with its folder" in reasons(result)[0]
    assert (result["added"], references()) == (1, [])
    assert bring({"plain.html": document_page()})["unchanged"] == 1


def test_a_stray_page_does_not_swallow_the_pictures_that_it_shows(bring):
    page = '<html><img src="ours/badge.jpg"></html>'
    result = bring({"index.html": page, "ours/badge.jpg": picture(1)}, status=1)
    assert (result["added"], len(result["failed"])) == (1, 1)
