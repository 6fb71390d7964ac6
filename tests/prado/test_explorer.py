import numpy as np
import pytest
from PIL import Image

from classifier.methods import matcher
from classifier.vision import specimens
from idcurate.core.models import Job
from idcurate.core.pictures import encode_jpeg
from prado.models import Design, Reference
from tests.support import DESIGNS, command, saved, write_files


@pytest.fixture
def designs(store):
    for code, year in [
        ("QMA-AO-02001", 2020),
        ("QMA-AO-01001", 2010),
        ("QMA-BO-01001", 2010),
        ("QMB-AO-01001", None),
    ]:
        Design.objects.create(
            code=code, year=year, issuer_name="Côte Nord" * code.startswith("QMA")
        )
    Design.objects.create(code="QMA-AO-00001", retired=True)


def codes(client, **filters):
    return [each["code"] for each in client.get("/api/v1/designs/", filters).json()["results"]]


def test_filters_narrow_the_grid(designs, annotator):
    assert codes(annotator, issuer="qma", category="A") == ["QMA-AO-01001", "QMA-AO-02001"]
    assert codes(annotator, q="cote", year=2010, type="O") == ["QMA-AO-01001", "QMA-BO-01001"]
    assert codes(annotator, state="retired") == ["QMA-AO-00001"]


def test_each_facet_counts_under_the_other_filters(designs, annotator):
    facets = annotator.get("/api/v1/catalog/facets/", {"issuer": "QMA", "category": "A"}).json()
    assert {name: [tuple(each.values()) for each in found] for name, found in facets.items()} == {
        "issuer": [("QMA", "Côte Nord", 2), ("QMB", "", 1)],
        "category": [("A", "Passport", 2), ("B", "Identity card", 1)],
        "type": [("O", "", 2)],
        "year": [("2010", "2010", 1), ("2020", "2020", 1)],
    }


def test_a_search_takes_the_same_few_queries_for_any_number_of_designs(
    designs, annotator, django_assert_num_queries
):
    with django_assert_num_queries(5):
        assert len(codes(annotator, q="qm")) == 4


def test_versions_are_in_order_of_issue(designs, annotator):
    versions = annotator.get("/api/v1/designs/qma-ao-02001/").json()["versions"]
    assert [each["code"] for each in versions] == ["QMA-AO-01001", "QMA-AO-02001"]


def test_health_lists_what_cannot_be_recognised(annotator, tmp_path):
    good, other = (encode_jpeg(specimens.reference_picture(d, d.sides[0])) for d in DESIGNS[:2])
    blank = saved(Image.new("L", (600, 400), 200), "PNG")
    command(
        "import_catalog",
        write_files(tmp_path, {"a.jpg": good, "b.jpg": good, "c.jpg": other, "blank.png": blank}),
    )
    Design.objects.create(code="bare").detail_pictures.create(is_feature=False)
    Reference.objects.filter(design__code="c").update(is_thumbnail=True)
    health = annotator.get("/api/v1/catalog/health/").json()
    assert [group["codes"] for group in health.pop("identical")] == [["a", "b"]]
    assert {name: [d["code"] for d in found["results"]] for name, found in health.items()} == {
        "no_reference": ["bare", "blank"],
        "thumbnails_only": ["c"],
        "unsorted_pictures": ["bare"],
    }


def test_a_lookalike_is_found_and_its_difference_marked(annotator, tmp_path, monkeypatch):
    original, unrelated = (specimens.reference_picture(d, d.sides[0]) for d in DESIGNS[:2])
    version = np.array(original)
    version[20:70, 480:560] = (250, 20, 200)
    pictures = {"a.jpg": original, "b.jpg": version, "c.jpg": unrelated}
    command(
        "import_catalog", write_files(tmp_path, {k: encode_jpeg(v) for k, v in pictures.items()})
    )
    [lookalike] = annotator.get("/api/v1/designs/a/lookalikes/").json()
    assert lookalike["code"] == "b"
    [region] = np.multiply(lookalike["regions"], original.shape[1::-1] * 2)
    assert np.abs(region - [480, 20, 560, 70]).max() < 12

    loaded_before = matcher.load(None)
    Design.objects.filter(code="b").update(retired=True)
    monkeypatch.setattr(matcher, "load", lambda _: loaded_before)
    assert annotator.get("/api/v1/designs/a/lookalikes/").json() == []


def test_no_scrape_starts_until_the_terms_are_accepted(admin):
    assert "non-commercial" in admin.post("/api/v1/catalog/scrapes/").json()["detail"]
    assert admin.post("/admin/prado/design/scrape/", {"issuers": "QMA"}).status_code == 200
    assert not Job.objects.exists()
    admin.post("/api/v1/catalog/scrapes/", {"accept_terms": True, "issuers": ["QMA"]})
    assert Job.objects.get().arguments == {"issuers": ["QMA"]}
