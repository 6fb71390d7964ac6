from random import Random

import cv2
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benchmarks.zones import zone_lines
from classifier.vision import specimens
from classifier.vision.mrz.cells import WEIGHTS
from classifier.vision.mrz.decoding import decode
from classifier.vision.mrz.formats import FORMATS, SYMBOLS
from classifier.vision.mrz.reading import read_zone
from classifier.vision.specimens.drawing import plain, typewrite
from idcurate.core.pictures import Picture, encode_jpeg

NAMED = {each.name: each for each in FORMATS}
# The examples of ICAO Doc 9303, of the fictional state Utopia.
NAME = "ERIKSSON<<ANNA<MARIA"
EXAMPLES = {
    "TD1": f"I<UTOD231458907{'<' * 15}7408122F1204159UTO{'<' * 11}6{NAME:<<30}",
    "TD2": f"I<UTO{NAME:<<31}D231458907UTO7408122F1204159<<<<<<<6",
    "TD3": f"P<UTO{NAME:<<39}L898902C36UTO7408122F1204159ZE184226B<<<<<10",
    "MRV-A": f"V<UTO{NAME:<<39}L8988901C4XXX4009078F96121096ZE184226B<<<<<<",
    "MRV-B": f"V<UTO{NAME:<<31}L8988901C4XXX4009078F9612109<<<<<<<<",
}


def sure_of(text, **doubts):
    """`doubts` has, under `at` and a place, each symbol's probability there."""
    probabilities = np.eye(len(SYMBOLS), dtype=np.float32)[[*map(SYMBOLS.index, text)]]
    for place, shares in doubts.items():
        probabilities[int(place[2:])] = [shares.get(symbol, 0) for symbol in SYMBOLS]
    return probabilities


def page_with(lines):
    canvas, width = plain((1150, 760), (225, 232, 220)), 23 * len(lines[0])
    for row, line in enumerate(lines):
        typewrite(canvas, line, (575 - width / 2, 560 + 54 * row), width, 32)
    return canvas


def read(pixels):
    return read_zone(Picture(encode_jpeg(np.ascontiguousarray(pixels))))


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_standards_examples_are_valid_and_parsed(name):
    fields = NAMED[name].fields(EXAMPLES[name])
    assert NAMED[name].is_valid(EXAMPLES[name])
    assert (
        fields.items() >= {"surname": "ERIKSSON", "given_names": "ANNA MARIA", "sex": "F"}.items()
    )
    assert (fields["issuer"], len(fields["number"])) == ("UTO", 9)


def test_a_long_number_runs_on_into_the_optional_data():
    text = f"I<UTOD23145890<7349{'<' * 11}3407127M9507122UTO{'<' * 11}2{NAME:<<30}"
    assert NAMED["TD1"].is_valid(text)
    assert NAMED["TD1"].fields(text).items() >= {"number": "D23145890734", "optional": ""}.items()
    assert not NAMED["TD1"].is_valid(text.replace("7349", "7449"))


@settings(max_examples=120)
@given(st.sampled_from(FORMATS), st.integers(0, 10**6), st.data())
def test_a_changed_digit_in_a_checked_field_is_never_valid(format, seed, data):
    text = "".join(zone_lines(format.name, Random(seed)))
    assert decode(format, sure_of(text))[1:3] == (text, True)
    assume("O" not in format.fields(text)["number"])  # which a check digit may turn into a 0
    checked = [at for name, at in format.parts if name in format.checked]
    digits = [n for at in checked for n in range(at.start, at.stop) if text[n].isdigit()]
    place = data.draw(st.sampled_from(digits))
    other = str((int(text[place]) + data.draw(st.integers(1, 9))) % 10)
    decoded = decode(format, sure_of(text[:place] + other + text[place + 1 :]))
    assert not (decoded and decoded.valid)


def test_grammar_and_check_digits_settle_doubts_and_nothing_is_guessed():
    td3, text = NAMED["TD3"], EXAMPLES["TD3"]
    for doubt in [{"at4": {"0": 1}}, {"at49": {"O": 1}}, {"at58": {"1": 0.7, "4": 0.3}}]:
        assert decode(td3, sure_of(text, **doubt))[1:3] == (text, True)
    vague = {f"at{place}": {text[place]: 0.6, "7": 0.4} for place in range(44, 48)}
    assert decode(td3, sure_of(text, **vague)) is None
    assert decode(td3, sure_of(text, at5={"E": 0.55, "F": 0.45})) is None


def test_fields_that_no_check_digit_confirms_are_marked():
    unconfirmed = set(NAMED["TD3"].unconfirmed(EXAMPLES["TD3"]))
    assert unconfirmed >= {"surname", "given_names", "issuer", "nationality", "sex", "number"}
    assert not unconfirmed & {"birth_date", "expiry_date"}
    assert "number" not in NAMED["TD3"].unconfirmed(
        EXAMPLES["TD3"].replace("L898902C3", "A23490753")
    )


@pytest.mark.parametrize(("turn", "name"), list(enumerate(NAMED)))
def test_each_format_is_read_from_a_photo_at_any_angle(turn, name):
    lines = zone_lines(name, Random(turn))
    photo = specimens.photograph(page_with(lines), turn, (1600, 1200), any_rotation=True)
    zone = read(np.rot90(photo.pixels, turn))
    assert (zone.format.name, zone.lines, zone.valid) == (name, lines, True)


@pytest.mark.parametrize("long_side", [560, 4000])
def test_small_and_large_pictures_are_read(long_side):
    lines, scale = zone_lines("TD3", Random(1)), long_side / 1150
    assert (
        read(cv2.resize(page_with(lines), None, None, scale, scale, cv2.INTER_AREA)).lines == lines
    )


@pytest.mark.parametrize("hidden", [np.s_[550:605, 230:290], np.s_[550:700, 1040:], np.s_[605:]])
def test_a_zone_that_is_partly_hidden_gives_no_guess(hidden):
    page = page_with(zone_lines("MRV-A", Random(2)))
    page[hidden] = (200, 150, 130)
    assert read(page) is None


def test_a_long_visa_that_is_cut_off_is_not_a_short_one():
    assert read(page_with(zone_lines("MRV-A", Random(2)))[:, : 69 + 36 * 23]) is None


@pytest.mark.parametrize("seed", range(4))
def test_other_pictures_have_no_zone(seed):
    assert read(specimens.not_a_document(seed)) is None


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_slivers_have_no_zone(size):
    assert read(np.random.default_rng(0).integers(0, 255, (*size, 3), np.uint8)) is None


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 2_000_000
