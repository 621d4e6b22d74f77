"""The ports, with the default parser in them and with parsers of a user's own."""

import pytest

import pagebeam
from pagebeam import DefaultPageParser, Heading, Link, Metadata, Page, PlainTextParser, parse_page, parse_pages
from pagebeam.page.options import Options
from pagebeam.page.ports import Structure

URL = "https://example.org/"
BODY = "<title>Rig</title><nav>Home</nav><h1>Rig</h1><p>Rope and <a href=sail>sail</a>.<h2>Oars</h2><p>Two."


class Own:
    def parse_structure(self, body, url=None):
        return Structure([Heading(3, "Mine")], [Link(url)])

    def extract_text(self, body, url=None):
        return "Oars are not here.\n**Rig**\nRope."

    def parse_metadata(self, body, url=None):
        return Metadata(title=body[:7])

    def parse(self, body, url=None):
        return Page(url=url, content=body)


@pytest.mark.parametrize("name", ["StructureParser", "TextExtractor", "MetadataParser", "PageParser"])
def test_a_port_is_filled_by_shape(name):
    port = getattr(pagebeam, name)
    assert isinstance(DefaultPageParser(), port) and isinstance(Own(), port) and not isinstance(object(), port)


def test_the_default_ports_give_the_parts_of_the_default_page():
    parser, page = DefaultPageParser(), parse_page(BODY, URL, extras=["blocks"])
    assert parser.parse(BODY, URL) == parse_page(BODY, URL)
    assert parser.extract_text(BODY, URL) == page.content
    assert parser.parse_structure(BODY, URL) == (page.headings, page.links, page.blocks)
    assert parser.parse_metadata(BODY, URL) == Metadata(title="Rig", canonical_url=URL, language=page.language)


def test_each_port_replaces_only_its_part():
    default = parse_page(BODY, URL)
    page = DefaultPageParser(structure=Own()).parse(BODY, URL)
    assert (page.headings, page.links, page.content) == ([Heading(3, "Mine")], [Link(URL)], default.content)
    page = DefaultPageParser(metadata=Own()).parse(BODY.encode(), URL)
    assert (page.title, page.content, page.links) == ("<title>", default.content, default.links)


def test_headings_are_found_again_in_a_users_content():
    page = DefaultPageParser(text=Own()).parse(BODY, URL)
    assert (page.content, page.title) == (Own().extract_text(BODY), "Rig")
    assert [(heading.in_content, heading.content_offset) for heading in page.headings] == [(True, 19), (False, None)]


def test_a_users_page_parser_gets_decoded_text():
    assert parse_page("é".encode("cp1252"), URL, encoding="cp1252", parser=Own()) == Page(url=URL, content="é")


def test_a_subclass_of_the_default_is_obeyed():
    class Shouting(DefaultPageParser):
        def parse(self, body, url=None):
            return super().parse(body.upper(), url)

    assert [page.content for page in parse_pages([("<p>a", None)], parser=Shouting())] == ["A"]


def test_options_belong_to_the_parser():
    assert parse_page(BODY, parser=DefaultPageParser(Options(chrome="none"))).content.startswith("Home")
    with pytest.raises(TypeError, match="chrome"):
        parse_page(BODY, parser=Own(), chrome="none")


def test_the_plain_text_parser_reads_no_markup():
    text = "<meta charset=koi8-r> Café\r\n\r\nSee https://example.org/tides."
    page = parse_page(text.encode("utf-8-sig"), URL, parser=PlainTextParser())
    assert isinstance(PlainTextParser(), pagebeam.PageParser)
    assert (page.content, page.canonical_url, page.charset) == (text.replace("\r", ""), URL, "utf-8")
    assert [(link.url, link.in_content) for link in page.links] == [("https://example.org/tides", True)]
