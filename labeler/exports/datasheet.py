"""The datasheet that every export has: what it holds, where that came from, and how it was made."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from labeler.exports.base import Writer
from labeler.exports.contents import OTHER, Row
from labeler.snapshots import TOO_FEW
from labeler.splits import SPLITS

# Raised when a file or column of an export changes its meaning or goes away.
LAYOUT = 1
MOST_SOURCES = 30
PICTURES = {
    "whole": "Whole scans, upright, in sRGB, encoded anew as {} with no metadata",
    "straightened": "Documents cut out along their corners, in sRGB, as {} with no metadata",
    "text": "Fields cut out of the scans, in sRGB, as {} with no metadata",
    "redacted": "Documents cut out, with fields, portraits and zones blacked out, as {}",
    "none": "None. `file` is the name that a scan was imported under",
}
GIVEN_BY = {
    "person": "Given or confirmed by a person in idcurate",
    "import": "Imported with the scans",
    "model": "Automatic, and checked by nobody: `checked` is false",
}
LEFT_OUT = {
    "erased": "erased after the snapshot was taken",
    "not_redactable": "that could not be redacted, as `left_out.csv` lists",
    "prado_pictures": "that are pictures from PRADO, which are not passed on",
}


class Datasheet(Writer):
    """`usage` is to be set to that of the export's format."""

    def begin(self) -> None:
        self._folders: Counter[str] = Counter()
        self._groups: set[int] = set()
        self.unframed = 0

    def add(self, row: Row) -> None:
        self._folders[row.source.rpartition("/")[0]] += 1
        self._groups.add(row.group)
        self.unframed += row.quad is None

    def end(self) -> None:
        parts = [*self._summary(), *self._splits(), *self._sources(), *self._classes()]
        self.text_file("datasheet.md").write("\n\n".join(parts) + "\n")

    def _summary(self) -> Iterator[str]:
        snapshot, options = self.contents.snapshot, self.contents.options
        yield f"# {_plain(snapshot.dataset.name)}: {_plain(snapshot.name)}"
        yield "Scans of identity documents, labelled by design. Treat them as personal data."
        whole = ", and left whole" * (options.pictures == "straightened")
        pictures = PICTURES["text" if options.format == "text" else options.pictures]
        facts = [
            ("Snapshot taken", f"{snapshot.created:%Y-%m-%d %H:%M} UTC"),
            ("Scans", self.contents.total),
            ("Groups: a document's scans and their duplicates", len(self._groups)),
            (f"Scans whose corners are not known{whole}", self.unframed),
            ("Pictures", pictures.format(options.encoding.upper())),
            ("Format", f"{options.format}, layout {LAYOUT}"),
            ("Loading", self.usage),
        ]
        yield _table(["", ""], facts)
        yield "`manifest.csv` lists every scan, with its hash and the file that it came from."
        for reason, scans in self.contents.left_out.items():
            if scans:
                yield f"Left out: {scans:,} of the snapshot's scans {LEFT_OUT[reason]}."

    def _splits(self) -> Iterator[str]:
        snapshot, counts = self.contents.snapshot, self.contents.counts()
        yield "## Splits"
        yield (
            f"Scans new to this snapshot were shuffled with seed {snapshot.seed} and dealt towards "
            f"{'/'.join(map(str, snapshot.shares))} within each class. The others kept their split."
            " A group is never divided."
        )
        names = [name for name in (*SPLITS, TOO_FEW, OTHER) if name in counts]
        yield _table(["Split", "Scans"], [(f"`{name}`", counts[name]) for name in names])
        if small := ", ".join(map(_plain, self.contents.too_few)):
            yield f"Too small to be in every split, and so under `{TOO_FEW}`: {small}."

    def _sources(self) -> Iterator[str]:
        yield "## Sources"
        folders = _rolled_up(self._folders).most_common()
        rows = [(_plain(name) or "No folder", scans) for name, scans in folders[:MOST_SOURCES]]
        if rest := folders[MOST_SOURCES:]:
            rows.append((f"{len(rest):,} other folders", sum(scans for _, scans in rest)))
        yield _table(["Imported from", "Scans"], rows)
        given = self.contents.given_by
        yield _table(["Labels", "Scans"], [(GIVEN_BY[by], scans) for by, scans in given.items()])

    def _classes(self) -> Iterator[str]:
        yield "## Classes"
        sizes, small = self.contents.sizes, set(self.contents.too_few)
        rows = [
            (_plain(label), 0, 0, 0, by_split.total())
            if label in small
            else (_plain(label), *(by_split[split] for split in SPLITS), 0)
            for label, by_split in sizes.items()
        ]
        yield _table(["Design", *(f"`{name}`" for name in (*SPLITS, TOO_FEW))], rows)
        if others := [(_plain(label), scans) for label, scans in self.contents.others.items()]:
            yield _table(["Label that is no design", f"`{OTHER}`"], others)


def _rolled_up(folders: Counter[str]) -> Counter[str]:
    """Folders are counted under their parents, the deepest first, until they are few enough."""
    depth = max((name.count("/") for name in folders), default=0)
    while len(folders) > MOST_SOURCES and depth:
        parents: Counter[str] = Counter()
        for name, scans in folders.items():
            parents["/".join(name.split("/")[:depth])] += scans
        folders, depth = parents, depth - 1
    return folders


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header)]
    lines += [[f"{c:,}" if isinstance(c, int) else str(c) for c in row] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _plain(text: str) -> str:
    """Users' text, which Markdown is not to read as a link, a tag or the end of a cell."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
