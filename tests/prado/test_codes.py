from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idcurate.core.errors import BadFileError
from prado.codes import parse_reference_name
from prado.details import parse_issue_date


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


@given(
    day=st.dates(date(1901, 1, 1), date(2099, 1, 1)),
    style=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d"]),
)
def test_a_date_is_read_right_or_called_ambiguous(day, style):
    if style in ("%d/%m/%Y", "%m/%d/%Y") and day.month != day.day <= 12:
        with pytest.raises(BadFileError, match="day first or month first"):
            parse_issue_date(day.strftime(style))
    else:
        assert parse_issue_date(day.strftime(style)) == (day.year, day)


def test_prados_placeholder_date_means_unknown():
    assert parse_issue_date("01/01/1900") == (None, None)
