"""What is printed on every copy of a design, and where its holder's details go."""

from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

import cv2
import numpy as np

from classifier.vision.specimens import ornaments
from classifier.vision.specimens.chance import sentence, stream, word
from classifier.vision.specimens.designs import SpecimenDesign
from classifier.vision.specimens.drawing import (
    WHITE,
    Rect,
    fill,
    mix,
    paint,
    rounded,
    star,
    stroke,
    write,
)
from idcurate.core.geometry import Pixels

WIDTH = 960
CARD_HEIGHT, PAGE_HEIGHT = 605, 676  # ISO/IEC 7810's ID-1 and ID-3
MARGIN = 36
MARK_ROOM = 120  # the column that holds the mark by which versions differ
CARD_ZONE, PAGE_ZONE = 190, 140
FRONT_ROWS = [
    [["Surname"], ["Given names"], ["Date of birth", "Sex"], ["Document no.", "Date of expiry"]],
    [["Document no."], ["Surname"], ["Given names"], ["Sex", "Nationality", "Date of birth"],
     ["Date of issue", "Date of expiry"]],
    [["Surname"], ["Given names"], ["Place of birth", "Date of birth"], ["Nationality", "Sex"],
     ["Date of expiry", "Document no."]],
    [["Surname", "Document no."], ["Given names"], ["Date of birth", "Place of birth"],
     ["Date of issue", "Date of expiry"]],
]  # fmt: skip
BACK_ROWS = [
    [["Address"], ["Place of birth", "Date of issue"]],
    [["Place of birth"], ["Address"], ["Date of issue", "Nationality"]],
    [["Date of issue", "Document no."], ["Address"]],
]


@dataclass
class Layout:
    blank: Pixels
    value_size: int
    value_weight: float
    date_format: str
    grey_portrait: bool
    fields: dict[str, Rect] = field(default_factory=dict)
    portrait: Rect | None = None
    ghost: Rect | None = None
    signature: Rect | None = None
    zone: Rect | None = None


@lru_cache(16)
def make_layout(design: SpecimenDesign, side: str) -> Layout:
    if side not in design.sides:
        raise ValueError(f"{design.code} has no {side}.")
    return _Printer(design, side).print()


class _Printer:
    def __init__(self, design: SpecimenDesign, side: str) -> None:
        self.design, self.side = design, side
        self.height = PAGE_HEIGHT if design.is_passport else CARD_HEIGHT
        self.rng = stream("layout", design.seed, side)
        both_sides = stream("style", design.seed)
        self.palette = ornaments.make_palette(both_sides)
        self.canvas = ornaments.security_paper(self.rng, (WIDTH, self.height), self.palette)
        self.layout = Layout(
            blank=self.canvas,
            value_size=both_sides.randint(26, 31),
            value_weight=both_sides.choice([0.3, 0.6, 0.8]),
            date_format=both_sides.choice(["%d.%m.%Y", "%d %m %Y", "%d/%m/%Y", "%Y-%m-%d"]),
            grey_portrait=both_sides.random() < 0.3,
        )

    def print(self) -> Layout:
        if self.side == "recto" or self.design.is_passport:
            self._front()
        else:
            self._back()
        return self.layout

    def _issuer_stream(self, topic: str) -> Random:
        return stream(topic, self.design.issuer_name)

    def _translated(self, text: str) -> str:
        rng = self._issuer_stream(text)
        return " ".join(word(rng) for _ in text.split()[:2]).capitalize()

    def _front(self) -> None:
        rng, layout = self.rng, self.layout
        top = self._heading() + rng.randint(14, 26)
        bottom = self._zone(PAGE_ZONE) if self.design.is_passport else self._footer()
        width = rng.randint(205, 245)
        height = min(round(width * 1.3), bottom - top - 70)
        if rng.random() < 0.75:
            photo_left, left = MARGIN, MARGIN + width + rng.randint(24, 44)
            right = WIDTH - MARGIN - MARK_ROOM
            column = right + 6
        else:
            photo_left, column = WIDTH - MARGIN - width, MARGIN
            left, right = MARGIN + MARK_ROOM + 10, photo_left - 12
        signature_top = top + height + 8
        layout.portrait = (photo_left, top + 4, width, height)
        layout.signature = (
            photo_left,
            signature_top + 4,
            width,
            min(70, bottom - signature_top - 8),
        )
        self._fields(rng.choice(FRONT_ROWS), (left, top, right - left, bottom - top - 4))
        upper, lower = top + 8, bottom - 140
        if rng.random() < 0.5:
            upper, lower = lower, upper
        self._version_mark(column + 58, upper + 62)
        if rng.random() < 0.6:
            layout.ghost = (column + 12, lower, 92, 120)
        else:
            ornaments.chip(self.canvas, (column - 4, lower + 12))

    def _back(self) -> None:
        rng = self.rng
        bottom = self._zone(CARD_ZONE)
        top = rng.randint(50, 76)
        self._band(top - 14)
        title = f"{self.design.issuer_name} - {self.design.title}".upper()
        align = rng.choice([0, 0.5, 1])
        at = (MARGIN + align * (WIDTH - 2 * MARGIN), top / 2 - 23)
        write(self.canvas, title, at, 24, WHITE, weight=0.5, align=align)
        left, column = rng.choice([(MARGIN, WIDTH - 130), (250, 125)])
        rows = rng.choice(BACK_ROWS)
        height = len(rows) * rng.randint(64, 74)
        self._fields(rows, (left, top, rng.randint(500, 640), height))
        for y in range(top + height + 4, bottom - 62, 23)[:4]:
            text = sentence(rng, rng.randint(6, 10))
            write(self.canvas, text, (left, y), 18, self.palette.deep, room=640)
        ornaments.barcode(self.canvas, rng, (left, bottom - 40, rng.randint(220, 480), 30))
        upper, lower = rng.sample([top + 84, bottom - 84], 2)
        self._emblem(column, upper, rng.uniform(58, 76))
        self._version_mark(column, lower)

    def _heading(self) -> int:
        """Returns where the heading ends."""
        rng, design, palette = self.rng, self.design, self.palette
        height, banded = rng.randint(98, 124), rng.random() < 0.6
        if banded:
            self._band(height)
        else:
            rule = [(MARGIN, height), (WIDTH - MARGIN, height)]
            stroke(self.canvas, rule, palette.accent, rng.randint(2, 5))
        emblem_x, flag_x = rng.sample([MARGIN + 48, WIDTH - MARGIN - 48], 2)
        self._emblem(emblem_x, height / 2, height * 0.39)
        rect = (flag_x - 48, height // 2 - 31, 96, 62)
        ornaments.flag(self.canvas, self._issuer_stream("flag"), rect, palette)
        lines = [design.issuer_name.upper(), f"{design.title} / {self._translated(design.title)}"]
        if rng.random() < 0.3:
            lines = [design.title.upper(), design.issuer_name]
        if rng.random() < 0.5:
            lines[1] = lines[1].upper()
        align, colour = rng.choice([0, 0.5]), WHITE if banded else palette.deep
        x, room = 156 + align * (WIDTH - 312), WIDTH - 312
        size = rng.randint(36, 46)
        for text, y, points, weight in (
            (lines[0], height / 2 - size - 1, size, rng.uniform(0.5, 1.4)),
            (lines[1], height / 2 + 7, rng.randint(22, 27), 0.3),
        ):
            write(self.canvas, text, (x, y), points, colour, weight=weight, room=room, align=align)
        return height

    def _band(self, height: int) -> None:
        rng, deep = self.rng, self.palette.deep
        x = np.linspace(0, WIDTH, 97)
        edge = height + rng.choice([0, 0, 5]) * np.sin(x / rng.uniform(40, 160))
        for drop, colour in ((rng.randint(3, 8), self.palette.accent), (0, deep)):
            outline = np.vstack([np.column_stack([x, edge + drop]), [(WIDTH, -1), (0, -1)]])
            fill(self.canvas, outline, colour)
        length = rng.uniform(25, 70)
        for phase in np.linspace(0, 2 * np.pi, 9):
            wave = height * (0.47 + 0.4 * np.sin(x / length + phase))
            stroke(self.canvas, np.column_stack([x, wave]), mix(deep, WHITE, 0.1))

    def _footer(self) -> int:
        top = self.height - self.rng.randint(34, 46)
        colour = self.rng.choice([self.palette.deep, self.palette.accent])
        filled = self.rng.random() < 0.5
        if filled:
            fill(self.canvas, rounded((-1, top, WIDTH + 2, 60)), colour)
        text = "  -  ".join(["SPECIMEN", self.design.issuer_name.upper()] * 2)
        at = (WIDTH / 2, (top + self.height) / 2 - 12)
        write(self.canvas, text, at, 17, WHITE if filled else colour, align=0.5, room=WIDTH - 80)
        return top

    def _zone(self, height: int) -> int:
        top = self.height - height
        paint(self.canvas, np.full((height, WIDTH), 255, np.uint8), WHITE, (0, top), 0.7)
        self.layout.zone = (MARGIN, top + 18, WIDTH - 2 * MARGIN, height - 36)
        return top

    def _fields(self, rows: list[list[str]], rect: Rect) -> None:
        left, top, width, height = rect
        rng, deep = self.rng, self.palette.deep
        size, pitch = rng.randint(15, 18), height // len(rows)
        form = rng.choice(["{0} / {1}", "{1} / {0}", "{2}. {0}", "{0}"])
        capitals, ruled = rng.random() < 0.3, rng.random() < 0.3
        for row, names in enumerate(rows):
            room = width // len(names)
            for place, name in enumerate(names):
                x, y = left + place * room, top + row * pitch
                label = form.format(name, self._translated(name), len(self.layout.fields) + 1)
                label = label.upper() if capitals else label
                write(self.canvas, label, (x, y), size, deep, weight=0.2, room=room - 14)
                self.layout.fields[name] = (x, y + size + 4, room - 14, pitch)
                if ruled:
                    base = y + size + self.layout.value_size + 11
                    stroke(self.canvas, [(x, base), (x + room - 14, base)], mix(deep, WHITE, 0.5))

    def _emblem(self, x: float, y: float, radius: float) -> None:
        ornaments.emblem(self.canvas, self._issuer_stream("emblem"), (x, y), radius, self.palette)

    def _version_mark(self, x: int, y: int) -> None:
        """All that tells versions apart. Its own stream leaves the rest of the design alone."""
        rng = stream("version", self.design.seed, self.design.version)
        if self.design.version == 1:
            ornaments.foil(self.canvas, rng, (x, y), rng.uniform(42, 54))
            return
        cv2.rectangle(self.canvas, (x - 52, y + 26), (x + 52, y + 58), self.palette.deep, -1)
        fill(self.canvas, star((x, y - 20), 42, rng.randint(4, 8), 0.5), self.palette.deep)
        fill(self.canvas, star((x, y - 20), 16, 4), ornaments.GOLD)
        year = str(self.design.first_issued.year)
        write(self.canvas, year, (x, y + 24), 28, WHITE, weight=0.6, align=0.5)
