from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam.page.metadata.dates import date_in_url, read_moment

DAY = date(2021, 3, 14)
FORMS = (
    "2021-03-14|20210314|2021/3/14|2021.03.14|14.03.2021|14. 3. 2021|14.03.21|14/03/2021|03/14/2021|14-Mar-2021|"
    "March 14, 2021|Sunday, Mar. 14th 2021|14th of March 2021|14 MARCH 2021|2021 Mar 14|14. März 2021|14 mars 2021|"
    "14 de marzo de 2021|14 de março de 2021|14 maart 2021|14 marca 2021|14 Mart 2021|14 марта 2021 г.|"
    "14 Μαρτίου 2021|١٤ مارس ٢٠٢١|14 मार्च 2021|2021年3月14日|2021년 3월 14일|2021. március 14.|"
    "March\xa014,\xa02021|Sun Mar 14 09:00:00 CET 2021|Mar 14 09:00 2021|Page 2 of 3 - March 14, 2021"
)


@pytest.mark.parametrize("text", FORMS.split("|"))
def test_forms_of_one_day(text):
    assert read_moment(text).day == DAY


@pytest.mark.parametrize(
    "text",
    [
        "",
        "2021",
        "March 2021",
        "14 March",
        "yesterday",
        "1.2.10",
        "2021-02-30",
        "0001-01-01T00:00:00+01:00",
        "1970-01-01T00:00:00Z",
        "9999-12-31",
        "14 ferries 2021",
        "10.12.14.16",
        "3/4/2021",
    ],
)
def test_no_day(text):
    assert read_moment(text) is None


@pytest.mark.parametrize(
    ("text", "month_first", "month"), [("3/4/2021", True, 3), ("3/4/2021", False, 4), ("03.04.2021", True, 4)]
)
def test_order_of_day_and_month(text, month_first, month):
    assert read_moment(text, month_first).day.month == month


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("2021-03-14T23:30:00-05:00", (15, 4, 30)),
        ("2021-03-14T00:30:00.123+0530", (13, 19, 0)),
        ("2021-03-14 10:30:00 UTC", (14, 10, 30)),
        ("March 14, 2021 11:30 PM EST", (15, 4, 30)),
        ("1615717800", (14, 10, 30)),
        ("2021-03-14T10:30:00", None),
        ("14 March 2021, 10:30 local", None),
    ],
)
def test_the_day_is_the_pages_and_the_time_is_utc(text, at):
    moment = read_moment(text)
    assert moment.day == DAY
    assert (moment.at and moment.at.replace(microsecond=0)) == (at and datetime(2021, 3, *at, tzinfo=UTC))


@pytest.mark.parametrize(
    ("path", "day"),
    [(path, DAY) for path in ("2021/03/14/a", "2021/3/14/a", "2021/mar/14/a", "a-2021-03-14.html", "20210314/a")]
    + [(path, None) for path in ("2021/03/a", "2021/03/14th-floor", "id/2021031412", "a?from=/2021-03-14")],
)
def test_url(path, day):
    assert date_in_url(f"https://example.org/{path}") == day


@given(st.dates(date(1971, 1, 1), date(2090, 1, 1)), st.sampled_from(["%d %B %Y", "%b %d, %Y", "%d.%m.%Y", "%Y/%m/%d"]))
def test_any_day_is_read_back(day, form):
    assert read_moment(f"Posted {day.strftime(form)} at 10:30").day == day
