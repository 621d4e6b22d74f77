"""What the page parser gets for mail: markup for plain text, and regions for the blocks of HTML."""

from selectolax.lexbor import LexborHTMLParser

from pagebeam.page.mail.regions import MailBlock, judge_blocks, mark_tree, plain_markup

ARTICLE = "The island ferry carried its first passengers of the season on a calm grey morning. " * 3


def block(text, region="content", depth=0, linked=0):
    return MailBlock(text, "paragraph", depth, linked, region)


def link(text):
    return block(text, linked=len(text))


def test_plain_text_stays_text_and_keeps_its_indents():
    assert plain_markup('  <b pbregion="quote">\r\n>>> x\t1\r\n-- \r\nwww.a.org', "Kiln") == (
        b'<body><div>&#32;&#32;&lt;b pbregion="quote"&gt;<br>&gt;&gt;&gt; x&#09;1</div>'
        b'<div pbregion="signature">-- <br><a href="http://www.a.org">www.a.org</a></div></body>'
    )


def test_marks_of_clients():
    tree = LexborHTMLParser("<div class=gmail_signature>a</div><blockquote type=CITE>b</blockquote><blockquote>c")
    mark_tree(tree)
    assert [node.attrs.get("pbregion") for node in tree.body.iter()] == ["signature", "quote", None]


def test_blockquote_is_a_quotation_only_if_marked_or_attributed():
    indented = [block("Try this."), block("make all", depth=1)]
    assert judge_blocks(indented, "Re: Kiln") == ["content", "content"]
    attributed = [block("Otto wrote:"), block("May I?", depth=1), block("Yes.")]
    assert judge_blocks(attributed, "Re: Kiln") == ["quote", "quote", "content"]


def test_history_below_outlooks_header_is_content_only_in_a_forward():
    header = block("From: Otto\nSent: 4 March 2024\nSubject: Kiln", "header")
    blocks = [block("Approved."), header, block("It is cracked.")]
    assert judge_blocks(blocks, "RE: Kiln") == ["content", "quote", "quote"]
    assert judge_blocks(blocks, "FW: Kiln") == ["content"] * 3


def test_message_typed_into_the_signature_is_content():
    assert judge_blocks([block("Approved.", "signature")]) == ["content"]
    assert judge_blocks([block("Hello."), block(ARTICLE, "signature")]) == ["content"] * 2


def test_newsletter_keeps_its_articles_and_headlines():
    blocks = [
        ("header", link("View in browser")),
        *(("nav", link(item)) for item in ("News", "Shop", "Events")),
        ("content", block(ARTICLE, "footer")),
        ("content", link("Shopkeepers ask for a second boat in reserve")),
        ("footer", block("You are receiving this because you signed up. Unsubscribe", linked=11)),
        ("footer", block("Estuary Post, 1 Quay Street")),
    ]
    assert judge_blocks([one for _, one in blocks], "This week") == [region for region, _ in blocks]
