"""Count the key presses and clicks that checking 1,000 scans takes, in Chromium.

    python -m benchmarks.keystrokes [--scans 1000] [--designs 30]

A script that knows the truth goes through the grid, and then through the labeler for what is left.
One suggestion in twenty is wrong, and as confident as the rest.
"""

import argparse
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path
from random import Random

from playwright.sync_api import Page, expect

from benchmarks import pages
from benchmarks.product import Product
from classifier.demo_files import write_catalog, write_photos
from classifier.vision.specimens import SpecimenDesign, make_designs
from idcurate.core.progress import Progress

WRONG_SHARE = 0.05
LIMIT_PER_SCAN = 0.4
LAPTOP = (1366, 768)
# The page ignores a key that comes sooner after a new scan.
LOOK_MS = 250
COUNT_INPUT = """for (const type of ["keydown", "pointerdown"])
  addEventListener(type, (event) => event.isTrusted && counted(type), { capture: true });"""

Truth = dict[str, SpecimenDesign]


def spoil_suggestions() -> None:
    """Runs in the product. The right design goes by turns to places 2 to 5, and off the list."""
    from labeler import suggestions
    from labeler.models import Suggestion
    from prado.models import Reference

    rng, stored = Random(0), list(Suggestion.objects.select_related("scan").order_by("scan"))
    references = list(Reference.objects.order_by("design__code", "side"))
    named = [each for each in stored if each.named]
    chosen = rng.sample(named, round(WRONG_SHARE * len(stored)))
    for suggestion, place in zip(chosen, cycle(range(1, suggestions.TOP + 1))):
        answer = suggestion.answer
        right = answer["candidates"][0]
        others = {each.design_id: each for each in references if each.design_id != right["design"]}
        guesses = [
            {**right, "design": each.design_id, "side": each.side, "reference": each.pk}
            for each in rng.sample(list(others.values()), suggestions.TOP)
        ]
        guesses.insert(place, right)
        doubt = (1 - right["probability"]) / suggestions.TOP
        rest = [{**guess, "probability": doubt} for guess in guesses[1 : suggestions.TOP]]
        answer["candidates"] = [guesses[0], *rest]
        answers = {suggestion.method: (suggestion.version, answer)}
        suggestions.save(suggestion.scan, answers, suggestion.method)


def next_screen(page: Page, last: str | None) -> str | None:
    """Waits for another scan or screenful than `last`. Gives nothing when the work is done."""
    page.locator(f"#work[data-scan]:not([data-scan='{last}'])").wait_for()
    page.wait_for_timeout(LOOK_MS)
    return page.locator("#work").get_attribute("data-scan")


def by_the_screenful(page: Page, truth: Truth) -> None:
    screen = None
    while screen := next_screen(page, screen):
        offered = page.locator("#design-name").inner_text().split()[0]
        cells = page.locator(".cell img")
        for place, name in enumerate(cells.evaluate_all("all => all.map(each => each.alt)")):
            if truth[name].code != offered:
                cells.nth(place).click()
        page.keyboard.press("Enter")


def one_by_one(page: Page, truth: Truth) -> None:
    scan, listed = None, page.locator(".option .names strong")
    while scan := next_screen(page, scan):
        design = truth[page.locator("#file").inner_text().split()[0]]
        if design.code in (codes := listed.all_inner_texts()):
            page.keyboard.press(str(codes.index(design.code) + 1))
            continue
        # A person does not know the code, but can read the issuer's name on the document.
        for letter in design.issuer_name.lower():
            with page.expect_response("**/designs/?*"):
                page.keyboard.type(letter)
        page.wait_for_timeout(LOOK_MS)
        for _ in range(listed.all_inner_texts().index(design.code)):
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")


def stored_scans(page: Page, field: str) -> dict[str, str | None]:
    found, url = dict[str, str | None](), "/api/v1/datasets/heap/scans/?limit=200"
    while url:
        answer = page.request.get(url).json()
        found |= {Path(scan["file"]).name: scan[field] for scan in answer["results"]}
        url = answer["next"]
    return found


def check(page: Page, truth: Truth) -> int:
    """From the dataset's overview to the last saved label. Returns the presses and clicks."""

    def count_wrong(field: str) -> int:
        stored = stored_scans(page, field)
        return sum(stored[name] != design.code for name, design in truth.items())

    sent, total = Counter[str](), 0
    page.expose_function("counted", lambda kind: sent.update([kind]))
    page.add_init_script(COUNT_INPUT)
    page.goto("/datasets/heap/")
    print(f"{count_wrong('suggested')} of {len(truth):,} suggestions are wrong or missing")
    for link, work in [("Label by the screenful", by_the_screenful), ("One by one", one_by_one)]:
        page.get_by_role("link", name=link, exact=True).click()
        page.wait_for_url("**/grid/" if work is by_the_screenful else "**/label/")
        work(page, truth)
        expect(page.locator("#saved")).to_have_text("✓ Saved", timeout=60_000)
        print(f"  {link:24} {sent['keydown']} keys, {sent['pointerdown']} clicks")
        total += sent.total()
        sent.clear()
    if wrong := count_wrong("label"):
        raise SystemExit(f"{wrong} labels are wrong or missing")
    return total


def main(scans: int, design_count: int, folder: Path) -> None:
    designs, product = make_designs(design_count), Product(folder / "home")
    shown = [designs[number * design_count // scans] for number in range(scans)]
    photos = write_photos(Progress(), folder / "photos", shown)
    truth = {photo.name: design for photo, design in zip(photos, shown, strict=True)}
    product.run("import_catalog", write_catalog(folder / "catalog", designs))
    product.run("import_scans", "heap", folder / "photos")
    product.run("suggest", "heap")
    product.manage("shell", "-c", "import benchmarks.keystrokes as it; it.spoil_suggestions()")
    # A worker would put the spoiled suggestions right.
    with product.serving("--no-workers") as server, pages.chromium() as browser:
        page = pages.logged_in(browser, server)
        page.set_viewport_size({"width": LAPTOP[0], "height": LAPTOP[1]})
        total = check(page, truth)
    print(f"{total} key presses and clicks, and all {scans:,} labels are right")
    if total >= LIMIT_PER_SCAN * scans:
        raise SystemExit(f"That is not under {LIMIT_PER_SCAN * scans:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Count the input that checking a heap takes.")
    parser.add_argument("--scans", type=int, default=1000)
    parser.add_argument("--designs", type=int, default=30)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.scans, given.designs, Path(scratch))
