"""Write made-up references and photos to disk, for the demo, tests and benchmarks."""

import csv
from pathlib import Path

from classifier.vision import specimens
from classifier.vision.specimens import SpecimenDesign
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import encode_jpeg
from idcurate.core.progress import Progress


def write_catalog(folder: Path, designs: list[SpecimenDesign]) -> Path:
    """Reference pictures and a catalog.csv, as `import_catalog` takes them."""

    def write(design: SpecimenDesign) -> tuple[str, ...]:
        for side in design.sides:
            jpeg = encode_jpeg(specimens.reference_picture(design, side))
            (folder / f"{design.code}_{side}.jpg").write_bytes(jpeg)
        return design.code, design.title, design.issuer_name, design.first_issued.isoformat()

    folder.mkdir(parents=True)
    header = ("code", "title", "issuer_name", "first_issued")
    write_table(folder / "catalog.csv", [header, *parallel_map(write, designs)])
    return folder


def write_photos(
    progress: Progress, folder: Path, shown: list[SpecimenDesign], first_holder: int = 1
) -> list[Path]:
    """A photo for each entry of `shown`, each of another holder."""

    def write(number: int) -> Path:
        design, holder = shown[number], first_holder + number
        side = design.sides[-1 if number % 4 == 3 else 0]
        photo = specimens.photograph(specimens.render(design, side, holder), seed=holder)
        path = folder / f"IMG_{holder:04}.jpg"
        path.write_bytes(encode_jpeg(photo.pixels, quality=88))
        return path

    folder.mkdir(parents=True)
    return list(
        progress.track("Drawing photos", parallel_map(write, range(len(shown))), len(shown))
    )


def write_table(path: Path, rows: list[tuple[str, ...]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
