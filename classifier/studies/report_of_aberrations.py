"""The report of an aberration study: table 1, figure 31 and appendices A and F of Vilàs."""

from collections.abc import Callable, Iterator
from statistics import fmean

from classifier.studies import plots
from classifier.studies.parts import Cell, Row, Section, Table, milliseconds
from classifier.vision.papers.aberrations import NO_FAULT, PICTURED_STRENGTH

# From the least share that earns it.
VERDICTS = [(0.9, "Good", "right"), (0.6, "Fair", "fair"), (0.0, "Bad", "wrong")]
# (method, fault) gives the address of its keypoint picture.
Address = Callable[[str, str], str]


def sections(rows: list[Row], scope: Row, address: Address) -> Iterator[Section]:
    faults = list(dict.fromkeys(each["fault"] for each in rows[0]["conditions"]))
    yield _verdicts(rows, faults)
    if with_keypoints := [row for row in rows if "keypoints" in row]:
        yield _extraction(with_keypoints)
    for fault in faults:
        yield _fault(rows, fault, scope["references"][0], address)


def _conditions(row: Row, *faults: str) -> list[Row]:
    return [each for each in row["conditions"] if each["fault"] in faults]


def _title(fault: str) -> str:
    return "No fault" if fault == NO_FAULT else fault.replace("_", " ").capitalize()


def _verdict(share: float) -> Cell:
    _, word, style = next(each for each in VERDICTS if share >= each[0])
    return Cell(word, share, f"{share:.0%}", f"{style} shade-1")


def _verdicts(rows: list[Row], faults: list[str]) -> Section:
    lines = [
        (
            _title(fault),
            [_verdict(fmean(e["accuracy"] for e in _conditions(r, fault))) for r in rows],
        )
        for fault in faults
    ]
    lines.append(("All faults", [_verdict(row["accuracy"]) for row in rows]))
    lines.append(("Ranked first, however unsure", [_verdict(row["top1"]) for row in rows]))
    lines.append(("ms per picture", [milliseconds(row["ms_per_scan"]) for row in rows]))
    title = "Tolerance to each fault"
    return Section(
        title,
        "The share of spoiled references that got their own design, over all strengths. Good is "
        "90% or more, and bad under 60%. “Unknown” counts as wrong, and pairwise methods seldom "
        "say it.",
        tables=[Table(title, ["Fault", *(row["method"] for row in rows)], lines)],
    )


def _extraction(rows: list[Row]) -> Section:
    slowest = max(0.1, *(row["extraction_ms"] for row in rows))
    lines = [
        (
            row["method"],
            [
                milliseconds(row["extraction_ms"])._replace(
                    bar=round(100 * row["extraction_ms"] / slowest)
                ),
                milliseconds(row["extraction_ms_deviation"]),
                Cell(f"{row['keypoints']:,}", row["keypoints"]),
                Cell(f"{row['spread']:.0%}", row["spread"]),
            ],
        )
        for row in sorted(rows, key=lambda row: row["extraction_ms"])
    ]
    header = ["Method", "Mean ms", "Standard deviation", "Keypoints", "Spread"]
    return Section(
        "Extraction",
        "Time is on one core, over all the pictures. Keypoints are counted without a fault, and "
        "spread is how much of the document has any.",
        tables=[Table("Extraction", header, lines, "sortable")],
    )


def _fault(rows: list[Row], fault: str, example: str, address: Address) -> Section:
    title = _title(fault)
    tried = {row["method"]: _conditions(row, NO_FAULT, fault) for row in rows}
    steps = [f"{each['strength']:g}" for each in tried[rows[0]["method"]]]
    shares = {name: [each["accuracy"] for each in own] for name, own in tried.items()}
    header = ["Method", *(f"Strength {step}" for step in steps)]

    def table(caption: str, cell: Callable[[Row], Cell]) -> Table:
        lines = [(name, [*map(cell, own)]) for name, own in tried.items()]
        return Table(f"{title}: {caption}", header, lines, "captioned")

    is_fault = fault != NO_FAULT
    return Section(
        title,
        f"The pictures show {example}" + f" at strength {PICTURED_STRENGTH:g}" * is_fault + ".",
        plots.curves(f"{title}: accuracy", "Strength", steps, shares) if is_fault else None,
        [table("accuracy and keypoints", _figures), table(f"top three for {example}", _matches)],
        [(row["method"], address(row["method"], fault)) for row in rows if "keypoints" in row],
        folded=True,
    )


def _figures(condition: Row) -> Cell:
    count = condition["keypoints"]
    return Cell(f"{condition['accuracy']:.0%}", aside="" if count is None else f"{count:,} points")


def _matches(condition: Row) -> Cell:
    lines = [f"{code} {probability:.0%}" for code, probability in condition["matches"][0]]
    return Cell("\n".join(lines) or "No match", style="listed")
