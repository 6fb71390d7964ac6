"""The report of a comparison of methods."""

from collections import Counter
from collections.abc import Iterator

from classifier.studies import plots
from classifier.studies.parts import Cell, Row, Section, Table, milliseconds

MEASURES = {
    "accuracy": "Accuracy",
    "top1": "Top-1 accuracy",
    "class_accuracy": "Mean class accuracy",
    "map": "mAP",
}
MATRIX_DESIGNS = 24
SHADES = 4


def sections(rows: list[Row]) -> Iterator[Section]:
    rows = sorted(rows, key=lambda row: (-row["accuracy"], row["ms_per_scan"]))
    cells = [
        (row["method"], [*(_share(row, key) for key in MEASURES), milliseconds(row["ms_per_scan"])])
        for row in rows
    ]
    yield Section(
        "Results",
        "In per cent, with 95% intervals. Accuracy counts “unknown” as wrong; top-1 takes the "
        "likeliest design however unsure, as the papers do.",
        tables=[Table("Results", ["Method", *MEASURES.values(), "ms per scan"], cells, "sortable")],
    )
    keys = ("method", "ms_per_scan", "accuracy", "accuracy_interval")
    yield Section(
        "Accuracy against time",
        "Best is top left. Time is from the stored file to the answer, and excludes training.",
        plots.against_time([tuple(row[key] for key in keys) for row in rows]),
    )
    if learners := [row for row in rows if row["by_size"]]:
        yield _by_size(learners)
    for row in rows:
        yield _confusion(row)


def _share(row: Row, key: str) -> Cell:
    low, high = row[f"{key}_interval"]
    return Cell(f"{100 * row[key]:.1f}", row[key], f"{100 * low:.1f}–{100 * high:.1f}")


def _by_size(rows: list[Row]) -> Section:
    title, steps = "Accuracy against training size", [str(e["size"]) for e in rows[0]["by_size"]]
    steps.append("all")
    points = {row["method"]: [*row["by_size"], row] for row in rows}
    shares = {name: [each["accuracy"] for each in own] for name, own in points.items()}
    cells = [(name, [_share(each, "accuracy") for each in own]) for name, own in points.items()]
    return Section(
        title,
        "The references are always trained on too.",
        plots.curves(title, "Most training scans per design", steps, shares),
        [Table(title, ["Method", *steps], cells, "sortable")],
    )


def _confusion(row: Row) -> Section:
    sizes, trouble = Counter[str](), Counter[str]()
    for right, said, count in row["confusion"]:
        sizes[right] += count
        if right != said:
            trouble.update({right: count, said: count})
    shown = sorted(sorted(sizes, key=lambda code: -trouble[code])[:MATRIX_DESIGNS])
    columns: dict[str | None, int] = {code: number for number, code in enumerate(shown)}
    columns[None] = len(shown) + 1
    counts = Counter[tuple[str, int]]()
    for right, said, count in row["confusion"]:
        counts[right, columns.get(said, len(shown))] += count

    def cell(code: str, column: int) -> Cell:
        if not (count := counts[code, column]):
            return Cell("")
        tone = "right" if column == columns[code] else "wrong"
        return Cell(str(count), style=f"{tone} shade-{-(-SHADES * count // sizes[code])}")

    title = f"Confusion matrix of {row['method']}"
    lines = [(code, [cell(code, n) for n in range(len(shown) + 2)]) for code in shown]
    note = "A row is the checked design, and a column the answer."
    if len(sizes) > len(shown):
        note += f" These are the {len(shown)} most confused of {len(sizes):,}; the CSV has all."
    table = Table(title, ["Design", *shown, "Another", "Unknown"], lines, "matrix")
    return Section(title, note, tables=[table], folded=True)
