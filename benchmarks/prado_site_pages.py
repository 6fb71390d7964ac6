"""The made-up site's pages in each era's shape.

Lists follow what is known of the real ones. No real document page's markup is known, so each era
gets another plausible one.
"""

from collections.abc import Iterable
from html import escape

from benchmarks.prado_site_designs import (
    CATEGORIES,
    Country,
    Document,
    Feature,
    Side,
    fields_of,
    validity_of,
)

CREDIT = "Pictures provided by the issuer."
CHALLENGE = """<!DOCTYPE html><html><head><title>Browser check - Consilium</title></head>
<body><p>Checking your browser before accessing a made-up website</p></body></html>"""


def page(title: str, content: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<link rel="stylesheet" href="/css/site.css"><script>var host = "cloudflare";</script></head>
<body><header><img src="/images/2020.jpg" alt="Logo"><a href="/prado/en/start.html">Start</a>
</header><main><article id="prado-top">{content}</article></main>
<footer><p>Title: a footer</p></footer></body></html>"""


NOT_FOUND = page("Page not found - Consilium", "<h1>Nothing lives here</h1>")


def issuer_list(countries: list[Country]) -> str:
    items = "".join(
        f'<li><a href="prado-documents/{each.code}/index.html">{each.heading}'
        f" <span>({len(each.documents)})</span></a></li>"
        for each in countries
    )
    return page("Issuers", f'<h1>By country</h1><ul class="council-link-list">{items}</ul>')


def menu(country: Country, targets: Iterable[str]) -> str:
    links = "".join(f'<li><a href="{target}">More</a></li>' for target in targets)
    return page("Documents", f"<h1>{country.heading}</h1><ul>{links}</ul>")


def listing(country: Country, documents: list[Document], up: str, next_page: str = "") -> str:
    """`up` leads from the list to the language's folder."""
    entries = "".join(_entry(country, document, up) for document in documents)
    paging = f'<a rel="next" href="{next_page}">Next</a>' if next_page else ""
    return page("Documents", f'<h1>{country.heading}</h1><div class="row">{entries}</div>{paging}')


def thumbnail_path(era: int, code: str, number: int) -> str:
    if era == 2026:
        return f"images/{code}/{number}_thumb.jpg?v=2026-02-01 10:00:00"
    return f"images/thumb_{number}.jpg" if era == 2017 else f"images/{number}_thumb.JPG"


def _entry(country: Country, document: Document, up: str) -> str:
    era, code, title = country.era, document.code, escape(document.title)
    home = f"{up}{code}/index.html"
    thumbnails = "".join(
        f'<a href="{home if era < 2022 else f"{up}{code}/image-{side.number}.html"}">'
        f'<img src="{up}../{thumbnail_path(era, code, side.number)}" alt="{code}, O"></a>'
        for side in document.sides[:2]
    )
    label, day = fields_of(country, document)[5]
    category = f"{document.category} - {CATEGORIES[document.category]}"
    others = f'<p class="doc-info-other">{category}</p>'
    others += f'<p class="doc-info-other">{label}:&nbsp;\n {day}</p>' if day else ""
    if era == 2017:
        link = f'<p class="doc-info-other"><a href="{home}">{title} {code}</a></p>'
        pictures = f'<div class="doc-thumbnails">{thumbnails}</div>'
        return f'<div class="doc-info">{pictures}{link}{others}</div>'
    if era == 2026:
        return (
            f'<section>{thumbnails}<h3><a href="{home}">{code} {title}</a></h3>{others}</section>'
        )
    strong, rest, columns = (title, code, (7, 5)) if era == 2020 else (code, title, (8, 4))
    return f"""<div class="doc-info col-sm-{columns[0]}">
<p class="doc-info-country"><strong>{country.heading}</strong></p>
<ul class="doc-info-other council-link-list"><li><a href="{home}"><strong>{strong}</strong>&nbsp;
{rest}</a></li></ul>{others}</div>
<div class="doc-thumbnails col-sm-{columns[1]}">{thumbnails}</div>
<div class="col-xs-12"><span class="sr-only">divider</span></div>"""


def document_page(country: Country, document: Document, generated: str) -> str:
    era = country.era
    contents = "".join(
        f'<li><a href="#elem-{n}">{side.name}</a>'
        + "".join(f' <a href="#sec-feat-{n}-{m}">{f.name}</a>' for m, f in enumerate(side.features))
        + "</li>"
        for n, side in enumerate(document.sides)
    )
    parts = [f"<h1>Document: {document.code}</h1><ul>{contents}</ul>"]
    parts.append(_fields(era, fields_of(country, document)))
    if validity := validity_of(document):
        parts.append(f"<h3>Validity</h3>{_fields(era, validity)}")
    parts.append(_paragraphs(document.remark))
    parts += [_side(era, document.code, n, side) for n, side in enumerate(document.sides)]
    parts.append(f"<p>{CREDIT}</p><p>Document generated on : {generated}</p>")
    return page(f"PRADO - {document.code}" if era == 2026 else "PRADO", "\n".join(parts))


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())


def _fields(era: int, fields: list[list[str]]) -> str:
    around, row = {
        2017: ("<table>{}</table>", "<tr><td>{}:</td><td>{}</td></tr>"),
        2020: ("<div>{}</div>", "<div><strong>{}:</strong>&nbsp;\n{}</div>"),
        2022: (
            "{}",
            '<div class="row"><div class="key">{}:</div><div class="value">{}</div></div>',
        ),
        2026: (
            "<dl>{}</dl>",
            '<dt>{}: <a href="../prado-glossary.html#123">123</a></dt><dd>{}</dd>',
        ),
    }[era]
    cells = (
        (label, _paragraphs(value) if "\n" in value else escape(value)) for label, value in fields
    )
    return around.format("".join(row.format(*cell) for cell in cells))


def _side(era: int, code: str, index: int, side: Side) -> str:
    image = _image(era, code, side.number, side.name)
    head = f'<h2 id="elem-{index}">{side.name}</h2>{image}'
    if era == 2022:
        head = f'<div id="info-panel-header"><h2>{side.name}</h2>{image}</div>'
    return f"<div>{head}{''.join(_feature(era, code, each) for each in side.features)}</div>"


def _feature(era: int, code: str, feature: Feature) -> str:
    name = _fields(era, [["Security features", feature.name]])
    if era == 2026:
        name = f"<p>Security features:</p><h4>{feature.name}</h4>"
    light = _fields(era, [["Light", feature.light]]) if feature.light else ""
    images = "".join(_image(era, code, number, feature.name) for number in feature.numbers)
    return f"<div>{name}{light}{images}{_paragraphs(feature.remark)}</div>"


def _image(era: int, code: str, number: int, name: str) -> str:
    path = thumbnail_path(era, code, number) if era == 2026 else f"images/{code}/{number}.jpg"
    image = f'<img src="../../{path}" alt="Image {number} of {name}">'
    return f'<a href="image-{number}.html">{image}</a>' if era >= 2022 else image
