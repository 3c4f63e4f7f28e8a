from datetime import date, datetime

import pytest

from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date


@pytest.mark.parametrize("code", ["7203", "72030", "7203.0", "７２０３", "7203.T", " 7203 JP", 7203, 72030.0])
def test_spellings_of_a_code_are_one_company(code):
    assert normalise_company(code) == "7203"


@pytest.mark.parametrize("value", ["130A", "E00810", "AAPL", "トヨタ自動車", "25935", "Ｋｕｄａｎ"])
def test_other_companies_are_kept(value):
    assert normalise_company(f" {value}\u3000") == value


@pytest.mark.parametrize(
    "value",
    [
        *[
            "2024/5/14",
            "2024年5月14日",
            "令和6年5月14日",
            "20240514",
            "R6.5.14",
            "２０２４年５月１４日（火）",
        ],
        *[
            "May 14, 2024",
            "14-May-24",
            "14/05/2024",
            "5/14/2024",
            "14.05.2024",
            "2024-05-14 00:00:00",
            "45426",
        ],
        *[45426, 45426.0, 20240514, date(2024, 5, 14), datetime(2024, 5, 14)],
    ],
)
def test_spellings_of_a_date(value):
    assert normalise_date(value) == "2024-05-14"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("202401", "2024-01-31"),
        ("2024-01", "2024-01-31"),
        ("January 2024", "2024-01-31"),
        ("令和元年5月", "2019-05-31"),
        ("2024-05-01T15:00+09:00", "2024-05-01T15:00:00+09:00"),
        ("2024-05-01T00:00:00Z", "2024-05-01T00:00:00+00:00"),
        ("2024年5月1日 午後3時30分", "2024-05-01T15:30:00"),
        ("Wed, 01 May 2024 15:00:00 JST", "2024-05-01T15:00:00+09:00"),
        (45426.625, "2024-05-14T15:00:00"),
    ],
)
def test_months_and_times(value, expected):
    assert normalise_date(value) == expected


@pytest.mark.parametrize(
    "value", ["01/02/2024", "24/5/14", "May 14", "2024", "2024-02-30", "来週", "2024年3月期"]
)
def test_a_doubtful_date_is_refused_by_name(value):
    with pytest.raises(InputError, match=value):
        normalise_date(value)


@pytest.mark.parametrize("blank", [None, "", " \u3000", float("nan")])
def test_blanks(blank):
    assert normalise_company(blank) is None
    assert normalise_date(blank) is None


@pytest.mark.parametrize(
    "written, expected",
    [
        ("2024-05-14 15:00 UTC+09:00", "2024-05-14T15:00:00+09:00"),
        ("Tue May 14 2024 15:00:00 GMT+0900 (Japan Standard Time)", "2024-05-14T15:00:00+09:00"),
        ("2024年5月14日 午前12時30分", "2024-05-14T00:30:00"),
        ("2024-05-14T00:00", "2024-05-14T00:00:00"),
    ],
)
def test_times_keep_their_meaning(written, expected):
    assert normalise_date(written) == expected


@pytest.mark.parametrize("written", ["2024-05-14 2024-06-01", "2024-05-14 15:00 XYZ"])
def test_ranges_and_unknown_zones_are_refused(written):
    with pytest.raises(InputError):
        normalise_date(written)
