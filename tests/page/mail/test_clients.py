"""The content of HTML messages, in the markup that common mail programs write."""

import pytest

from pagebeam.page.parser import DefaultPageParser

WROTE = "On 4 Mar 2024, at 10:15, Otto &lt;otto@mill.example&gt; wrote:"
HEADER = "<b>From:</b> Otto<br><b>Sent:</b> 4 March 2024 10:15<br><b>To:</b> Nora<br><b>Subject:</b> Kiln"
REPLIES = {
    "Apple Mail": f"Yes.<br><br><div>Sent from my iPhone</div><blockquote type=cite>{WROTE}<br><br></blockquote>"
    "<blockquote type=cite><div>Cracked.</div></blockquote>",
    "Gmail, answered below": f"<div class=gmail_quote><div class=gmail_attr>{WROTE}</div>"
    "<blockquote class=gmail_quote>Cracked.<div class=gmail_signature>Otto</div></blockquote><div>Yes.</div></div>",
    "Thunderbird": f"<div class=moz-cite-prefix>Yes.<br><br>{WROTE}<br></div><blockquote type=cite>Cracked."
    "</blockquote><pre class=moz-signature>-- \nNora</pre>",
    "Outlook for Windows": "<p>Yes.<o:p></o:p></p><p>&nbsp;</p><div style='border:none;border-top:solid #E1E1E1 1.0pt;"
    f"padding:3.0pt 0in 0in 0in'><p>{HEADER}</p></div><p>Cracked.</p>",
    "Outlook for Mac": f"<p>Yes.</p><div><p>{HEADER}</p></div><p>Cracked.</p>",
    "Outlook Express": "<div>Yes.</div><blockquote><div>----- Original Message -----</div><div><b>From:</b> Otto</div>"
    "<div><b>Subject:</b> Kiln</div><div>Cracked.</div></blockquote>",
    "Yahoo": f"<div>Yes.</div><div class=yahoo_quoted><div>{WROTE}</div><div>Cracked.</div></div>",
    "QQ": "<div>Yes.</div><div>------ 原始邮件 ------</div>发件人: Otto<br>主题: Kiln<p>Cracked.",
    "no marks": f"<p>Yes.</p><p>{WROTE}</p><blockquote>Cracked.</blockquote>",
    "plain text in a pre": f"<pre>{WROTE}\n&gt; Cracked.</pre><p>Yes.</p>",
}
FORWARDS = {
    "Gmail": "<div>Yes.</div><div class=gmail_quote><div class=gmail_attr>---------- Forwarded message ---------<br>"
    f"{HEADER}</div><div>Cracked.</div></div>",
    "Apple Mail": f"Yes.<blockquote type=cite><div>Begin forwarded message:</div>{HEADER}<p>Cracked.</blockquote>",
}


def page_of(body, subject):
    return DefaultPageParser().read(body, None, mail=True, subject=subject)


@pytest.mark.parametrize("client", REPLIES)
def test_reply(client):
    page = page_of(REPLIES[client], "Re: Kiln")
    assert page.content == "Yes." and "Cracked." in page.text


@pytest.mark.parametrize("client", FORWARDS)
def test_forward_is_content_whatever_its_subject(client):
    page = page_of(FORWARDS[client], "Re: Kiln")
    assert "Yes." in page.content and "Cracked." in page.content
