from contextlib import suppress
from datetime import date
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import prado_site_pages as pages
from benchmarks.prado_site_designs import ERAS, Country, Document, Feature, Side, make_countries
from benchmarks.prado_site_truth import true_details
from idcurate.core.errors import BadFileError
from prado.pages import ChallengeError, CutOffError, Kind, NotFoundError, parse_page
from prado.pages.saved import read_saved_page

words = st.text(st.characters(categories=["Lu", "Nd"], include_characters="<&>\"'•/"), min_size=1)
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
features = st.builds(
    Feature,
    name=st.sampled_from(["UV feature", "Numbering", "Glitter"]),
    light=st.sampled_from(["", "NORMAL", "UV LIGHT (365 nm)"]),
    remark=st.sampled_from(["", "Near the edge."]),
    numbers=st.just([]),
)
documents = st.builds(
    Document,
    code=st.from_regex(r"QMA-[ABFH][OD]?-[0-9]{4,6}", fullmatch=True),
    title=phrases,
    first_issued=st.none() | st.dates(date(1901, 1, 1), date(2099, 1, 1)),
    sides=st.tuples(
        st.builds(Side, st.just("Recto - identity"), st.just(11), st.lists(features, max_size=2)),
        st.builds(Side, st.just("Verso"), st.just(7), st.lists(features, max_size=2)),
    ).map(list),
    purpose=st.sampled_from(["", ".\nFor travel.", "One.\nIt is issued to:\nTwo."]),
    remark=st.sampled_from(
        ["", "A remark.", "2 copies exist of this, and both of them are green."]
    ),
)
countries = st.builds(Country, st.just("QMA"), st.sampled_from(ERAS))


def document(content):
    start = "<h1>Document: QMA-AO-01001</h1><p>Title: PASS</p><p>Issuing Country: QMA - Qma</p>"
    return parse_page(pages.page("PRADO", start + content).encode())


def image(number, name):
    return f'<img src="{number}.jpg" alt="Image {number} of {name}">'


@settings(max_examples=50)
@given(countries, documents)
def test_a_document_page_gives_all_that_it_says(country, made):
    parsed = parse_page(pages.document_page(country, made, "01.01.2026").encode())
    assert parsed.details == true_details(country, made, "01.01.2026")
    assert (parsed.code, parsed.title) == (made.code, made.title)
    assert parsed.first_issued == made.first_issued
    assert [(each.number, each.side) for each in parsed.pictures] == [
        ("11", "recto"),
        ("7", "verso"),
    ]


@settings(max_examples=50)
@given(countries, st.lists(documents, min_size=1, max_size=4, unique_by=lambda each: each.code))
def test_a_list_gives_each_entry_its_own_fields(country, made):
    for index, each in enumerate(made):
        each.sides[0].number, each.sides[1].number = 2 * index, 2 * index + 1
    listing = parse_page(pages.listing(country, made, "../").encode(), "http://site/en/a/b.html")
    assert listing.is_understood
    assert [
        (each.code, each.title, each.first_issued, [int(p.number) for p in each.pictures])
        for each in listing.designs
    ] == [(d.code, d.title, d.first_issued, [side.number for side in d.sides]) for d in made]
    assert listing.designs[0].url == f"http://site/en/{made[0].code}/index.html"
    assert {each.issuer_name for each in listing.designs} == {country.name}


def test_a_list_of_one_type_names_it_in_its_heading():
    country = Country("QMA", 2020)
    text = pages.listing(country, [Document("QMA-AO-01001", "PASS", None, [])], "")
    text = text.replace("</h1>", "</h1><h2>A - Passport&nbsp;&gt;&nbsp; O - plain</h2>")
    [design] = parse_page(text.encode()).designs
    assert (design.category_name, design.type_name) == ("Passport", "plain")


def test_the_issuer_list_gives_names_and_counts():
    listed = parse_page(pages.issuer_list(make_countries(3, 2)).encode())
    assert [(each.code, each.name, each.count) for each in listed.issuers] == [
        ("QMA", "Qmaland", 2),
        ("QMB", "Qmbland", 1),
    ]


def test_only_a_named_side_before_its_first_feature_is_a_whole_side():
    parsed = document(
        f"<h2>Biodata page</h2>{image(1, 'Biodata page')}{image(2, 'Pocket')}"
        f"<p>Security features: UV feature</p>{image(3, 'Biodata page')}"
        f"<div>Inner page(s)</div>{image(4, 'Inner page(s)')}{image(5, 'Substrate')}"
        f"<h2>Cover</h2><p>Light: UV LIGHT</p>{image(6, 'Cover')}"
        '<h2>Verso</h2><a href="image-7.html"><img src="a.jpg"></a><p>Image 7 of Verso</p>'
    )
    assert [(each.kind, each.side) for each in parsed.pictures] == [
        *[(Kind.SIDE, "verso"), (Kind.UNKNOWN, ""), (Kind.FEATURE, "")],
        *[(Kind.SIDE, ""), (Kind.FEATURE, ""), (Kind.FEATURE, ""), (Kind.SIDE, "verso")],
    ]


def test_a_caption_alone_can_start_the_next_side():
    feature = "<p>Security features: Numbering</p>"
    parsed = document(
        image(1, "Recto - identity") + feature + image(2, "Recto") + image(3, "Verso")
    )
    assert [each.kind for each in parsed.pictures] == [Kind.SIDE, Kind.FEATURE, Kind.SIDE]


def test_an_empty_value_takes_neither_the_next_label_nor_a_remark():
    parsed = document(
        "<p>First issued on:</p><p>Valid:</p><p>no</p><p>Number of pages:</p><p>Rare.</p>"
    )
    assert parsed.details[0]["fields"][2:] == [
        *[["First issued on", ""], ["Valid", "no"], ["Number of pages", ""], ["", "Rare."]]
    ]


def test_a_new_label_is_kept_if_it_is_set_like_the_others():
    parsed = document("<p><b>Valid:</b> yes <b>Weight (g):</b> 5</p><p>Note this:</p>")
    expected = [["Valid", "yes"], ["Weight (g)", "5"], ["", "Note this:"]]
    assert parsed.details[0]["fields"][2:] == expected


def test_unclosed_tags_do_not_nest_too_deep():
    assert len(document("<p>A remark." * 1500).details[0]["fields"]) == 1502


@pytest.mark.parametrize(
    ("text", "error", "reason"),
    [
        (pages.CHALLENGE, ChallengeError, "browser check"),
        (pages.NOT_FOUND, NotFoundError, "error page"),
        (pages.page("503 Service Unavailable", ""), BadFileError, "error page"),
        (pages.page("News", "<p>Hello</p>"), BadFileError, "known markup"),
        (pages.page("QMA-AO-01001", image(1, "Cover")), BadFileError, "not a document page"),
        (pages.page("Liste", "").replace('"en"', '"de"'), BadFileError, "not in English"),
        (pages.issuer_list(make_countries(2, 1))[:-20], CutOffError, "cut off"),
        ("", BadFileError, "empty"),
    ],
)
def test_other_pages_are_refused_with_the_reason(text, error, reason):
    with pytest.raises(error, match=reason):
        parse_page(text.encode())


@settings(max_examples=50)
@given(
    countries,
    documents,
    st.booleans(),
    st.tuples(st.integers(0, 3000), st.integers(0, 300)),
    st.binary(max_size=8) | st.sampled_from([b"<![", b'<a href="http://[">', b"&#xD800;", b"<h2>"]),
)
def test_a_damaged_page_is_read_or_refused(country, made, as_list, gap, junk):
    text = (
        pages.listing(country, [made], "") if as_list else pages.document_page(country, made, "1")
    )
    data = text.encode()[: gap[0]] + junk + text.encode()[sum(gap) :]
    saved = read_saved_page(PurePosixPath("page.html"), data)
    assert bool(saved.designs) != bool(saved.problem)
    with suppress(BadFileError):
        assert parse_page(data, "http://site/prado/en/page.html") is not None
