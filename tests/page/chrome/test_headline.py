"""Which block is the headline, where the title does not say so outright."""

from pagebeam import parse_page

TEXT = "<p>" + "The tide comes in twice a day, and the tables say when and how high. " * 8 + "</p>"


def test_a_long_site_name_above_the_h1_is_no_headline():
    site = "Harbour Tide Server Version 2.4"
    page = parse_page(f"<title>core - {site}</title><p>{site}</p><h1>Basic features</h1>{TEXT}")
    assert page.title != site
    assert "# Basic features" in page.content


def test_a_headline_in_a_cell_is_found_above_an_unrelated_h1():
    headline = "Island ferry returns after a winter of repairs"
    markup = f"<title>{headline} - Post</title><table><tr><td>{headline}</table>{TEXT}<h1>Elsewhere</h1>"
    assert parse_page(markup).title == headline
