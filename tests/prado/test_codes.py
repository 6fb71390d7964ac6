from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idcurate.core.errors import BadFileError
from prado.codes import parse_reference_name
from prado.dates import orders_used, parse_issue_date


@given(
    code=st.from_regex(r"[A-Z]{3}-[A-Z]{1,2}-[0-9]{5}", fullmatch=True),
    number=st.sampled_from(["", "_123456"]),
    side=st.sampled_from(["", "recto", "verso"]),
    case=st.sampled_from([str.upper, str.lower, str]),
)
def test_a_prado_name_gives_its_code_and_side(code, number, side, case):
    name = parse_reference_name(case(f"{code}{number}_{side}".rstrip("_")))
    assert (name.code, name.side) == (code, side)


@pytest.mark.parametrize(
    ("stem", "code", "side"),
    [("staff_card_recto", "staff_card", "recto"), ("badge_2019", "badge_2019", "")],
)
def test_any_other_name_is_a_local_design(stem, code, side):
    name = parse_reference_name(stem)
    assert (name.code, name.side) == (code, side)


@pytest.mark.parametrize("stem", ["NoPrado", ".._recto", "a\nb", "x" * 200])
def test_some_names_cannot_be_codes(stem):
    with pytest.raises(BadFileError):
        parse_reference_name(stem)


def parse(text, *rest_of_column):
    return parse_issue_date(text, orders_used([text, *rest_of_column]))


@given(
    day=st.dates(date(1901, 1, 1), date(2099, 1, 1)),
    style=st.sampled_from(
        [
            "%Y-%m-%d",
            "%d.%m.%Y",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%Y/%m/%d 00:00:00",
            "%d-%b-%Y",
            "%B %d, %Y",
        ]
    ),
)
def test_a_date_is_read_right_or_called_ambiguous(day, style):
    if style in ("%d/%m/%Y", "%m/%d/%Y") and day.month != day.day <= 12:
        with pytest.raises(BadFileError, match="day first or month first"):
            parse(day.strftime(style))
    else:
        assert parse(day.strftime(style)) == (day.year, day)


def test_prados_placeholder_date_means_unknown():
    assert parse("01/01/1900") == (None, None)


def test_other_dates_in_the_column_settle_the_order():
    assert parse("02/01/2020", "25/03/2019") == (2020, date(2020, 1, 2))
    assert parse("02/01/2020", "03/25/2019") == (2020, date(2020, 2, 1))
    with pytest.raises(BadFileError, match="day first or month first"):
        parse("02/01/2020", "25/03/2019", "03/25/2019")
