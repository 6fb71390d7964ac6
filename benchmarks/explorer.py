"""Time the explorer's search through the real server, letter by letter, in a large catalog."""

import argparse
import io
import random
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image

from benchmarks.product import Api, Product, report
from classifier.demo_files import write_table
from classifier.vision import specimens

TARGET_MILLISECONDS = 50
TITLES = ["Carte d’identité", "Паспорт", "Διαβατήριο", "居民身份证", "Führerschein", "جواز سفر"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", type=int, nargs="?", default=10_000)
    designs = specimens.make_designs(parser.parse_args().designs)
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder, tiny = Path(name, "catalog"), io.BytesIO()
        folder.mkdir()
        Image.new("L", (8, 8)).save(tiny, "PNG")  # searching never opens a picture
        rows = [
            (d.code, f"{d.title} / {chance.choice(TITLES)}", d.issuer_name, str(d.first_issued))
            for d in designs
        ]
        write_table(folder / "catalog.csv", [("code", "title", "issuer_name", "date"), *rows])
        for design in designs:
            for side in design.sides:
                (folder / f"{design.code}_{side}.png").write_bytes(tiny.getvalue())
        product = Product(Path(name, "home"))
        print(product.run("import_catalog", folder).lines[0])
        with product.serving() as server:
            api = Api(product, server["address"])
            for row in chance.sample(rows, 40):
                text = chance.choice(row[:3])
                for length in range(1, min(len(text), 12) + 1):
                    query = urlencode({"q": text[:length], "limit": 40})
                    api.call("search", "GET", f"designs/?{query}")
                    api.call("counts for the filters", "GET", f"catalog/facets/?{query}")
                api.call("a design's page", "GET", f"designs/{row[0]}/")
    slowest = {name: report(name, times) for name, times in api.times.items()}
    print(f"Target for search: p95 under {TARGET_MILLISECONDS} ms")
    sys.exit(slowest["search"] >= TARGET_MILLISECONDS)


if __name__ == "__main__":
    main()
