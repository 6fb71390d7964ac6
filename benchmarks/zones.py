"""Made-up documents with a zone of each format, in OCR-B. It needs Debian's fonts-ocr-b."""

from random import Random
from string import ascii_uppercase, digits

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from classifier.vision import specimens
from classifier.vision.mrz.formats import FORMATS, check_digit
from classifier.vision.mrz.lessons import OCR_B
from classifier.vision.specimens.drawing import INK, WHITE, mix, paint, plain, resized
from classifier.vision.specimens.holders import make_holder
from idcurate.core.geometry import Pixels

ISSUERS = ["D<<", "FRA", "ESP", "ITA", "NLD", "POL", "ROU", "GBR", "USA", "SVK", "BOL", "QAT"]
# In millimetres: the document, and from one line to the next.
SHAPES = {30: (85.6, 54, 4.23), 36: (105, 74, 5.6), 44: (125, 88, 6.35)}
PITCH, PER_MILLIMETRE = 2.54, 10


def zone_lines(format: str, rng: Random) -> list[str]:
    """Written out here, and not from the reader's own tables."""
    holder, issuer = make_holder(rng), rng.choice(ISSUERS)
    name = f"{holder.surname}<<{holder.given_names}".replace(" ", "<")
    mixed = "".join(rng.choices(ascii_uppercase + digits, k=9))
    number, born, expires = (
        text + check_digit(text)
        for text in (
            rng.choice([holder.number, mixed, mixed[:2] + holder.number[3:] + "<"]),
            f"{holder.born:%y%m%d}",
            f"{holder.expires:%y%m%d}",
        )
    )
    more = rng.choice(["", "".join(rng.choices(digits, k=7))])
    middle = f"{number}{issuer}{born}{holder.sex}{expires}"
    match format:
        case "TD1":
            first = f"ID{issuer}{number}{more}".ljust(30, "<")
            second = f"{born}{holder.sex}{expires}{issuer}".ljust(29, "<")
            total = check_digit(first[5:] + born + expires + second[18:])
            return [first, second + total, name.ljust(30, "<")[:30]]
        case "TD2":
            total = check_digit(number + born + expires + more.ljust(7, "<"))
            return [f"I<{issuer}{name}".ljust(36, "<")[:36], middle + more.ljust(7, "<") + total]
        case "TD3":
            more = more.ljust(14, "<") + (check_digit(more) if more else rng.choice("<0"))
            total = check_digit(number + born + expires + more)
            return [f"P<{issuer}{name}".ljust(44, "<")[:44], middle + more + total]
        case "FRA":
            own = f"{holder.issued:%y%m}{rng.randrange(10**8):08}"
            first = f"IDFRA{holder.surname}".ljust(30, "<") + f"{rng.randrange(10**6):06}"
            given = holder.given_names.replace(" ", "<<").ljust(14, "<")[:14]
            second = f"{own}{check_digit(own)}{given}{born}{holder.sex}"
            return [first, second + check_digit(first + second)]
    width = 44 if format == "MRV-A" else 36
    return [text.ljust(width, "<")[:width] for text in (f"VC{issuer}{name}", middle + more)]


def document(seed: int) -> tuple[Pixels, list[str]]:
    """The formats take turns."""
    rng, designs = Random(f"zone {seed}"), specimens.make_designs(12, seed // 60)
    lines = zone_lines(FORMATS[seed % len(FORMATS)].name, rng)
    *size, spacing = (round(PER_MILLIMETRE * each) for each in SHAPES[len(lines[0])])
    design = rng.choice(designs)
    canvas = resized(specimens.render(design, design.sides[0], seed), (size[0], size[1])).copy()
    top = size[1] - len(lines) * spacing - 60
    paper = mix(tuple(np.median(canvas, axis=(0, 1)).tolist()), WHITE, 0.6)
    canvas[top:] = plain((size[0], size[1] - top), paper)
    font = ImageFont.truetype(OCR_B, 100)
    pitch = font.getlength("<")
    for row, line in enumerate(lines):
        mask = Image.new("L", (round(pitch * len(line)), 130))
        ImageDraw.Draw(mask).text((0, 10), line, 255, font)
        scale = PITCH * PER_MILLIMETRE / pitch
        ink = np.asarray(
            cv2.resize(np.asarray(mask), None, None, scale, scale, cv2.INTER_AREA), np.uint8
        )
        paint(canvas, ink, INK, ((size[0] - ink.shape[1]) / 2, top + 25 + row * spacing))
    return canvas, lines
