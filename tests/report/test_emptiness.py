import pytest

from pagebeam.archives.mail.values import Attachment, Message
from pagebeam.archives.record import Record
from pagebeam.job.settings.definitions import Settings
from pagebeam.report.page_view import view_of

FILE = Message(attachments=(Attachment("a.pdf", "application/pdf", 5),))


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (Record("<div id=app></div><script src=app.js></script>"), "scripts probably build it"),
        (Record('<meta http-equiv=Refresh content="0; URL=/new"><script>go()</script>'), "only redirects"),
        (Record("<frameset><frame src=a.html></frameset>"), "in frames"),
        (Record("<iframe src=a.html></iframe>"), "embeds another"),
        (Record("<script type=application/ld+json>{}</script><img src=a.png>"), "images or other media"),
        (Record("<nav><a href=/>Home</a></nav><footer>Imprint</footer>"), "chrome (nav, footer)"),
        (Record("<p class=gone>Noon"), "drop selector"),
        (Record("<p><span class=gone>Noon</span>"), "drop selector"),
        (Record("<div hidden><h2>Noon</h2></div>"), "hidden"),
        (Record("<html><head><title>No", truncated=True), "cut short"),
        (Record("", content_type="text/plain", message=FILE), "attachments, but no text"),
        (Record("<p> "), "no text that a reader can see"),
    ],
)
def test_why_a_page_is_empty(record, reason):
    assert reason in view_of([record], Settings.of({"drop": ".gone"})).why_empty


def test_a_page_with_content_has_no_reason():
    assert view_of([Record("<p>Noon")], Settings()).why_empty is None
