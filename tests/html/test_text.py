import pytest

from pagebeam import html
from pagebeam.html.text import node_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h1>T</h1><p>Hello <b>world</b>!</p><ul><li>a<li>b</ul>", "T\n\nHello world!\n\n- a\n- b"),
        ("", ""),
        ("<div>a</div><header>b</header>c<blockquote>d</blockquote>e", "a\nb\nc\n\nd\n\ne"),
        ("a<br>b<br><br><br>c<br>", "a\nb\n\nc"),
        ("un<b>believ</b><x-y>able</x-y> <i> fine</i>", "unbelievable fine"),
        (" a \t\r\n\f b&nbsp;&nbsp;c\u2003d ", "a b\xa0\xa0c\u2003d"),
        ("a<pre>  b\n\n\t<i>c</i> <br>d</pre>e", "a\n\n  b\n\n\tc \nd\n\ne"),
        ("<pre><div>a</div><div> b</div></pre>", "a\n b"),
        ("<ol><li><p>a</p><li></li><li>b</ol>c", "1. a\n\n3. b\n\nc"),
        ("<table><tr><th>a<th>b<th>c<tr><td>1<td><td><p>3</table>", "a | b | c\n1 | | 3"),
        ("<title>t</title><style>s</style>a<script>s</script><template>t</template><!--c-->", "a"),
        ("a<select><option>o</select><textarea>t</textarea><button>b</button><input value=v>", "a b"),
        ("a<svg><title>t</title></svg><noscript>n</noscript><iframe>i</iframe><video>v</video>", "a"),
        ("<ruby>漢<rp>(<rt>kan<rp>)</ruby>", "漢"),
        ("a<p hidden>h<p style='DISPLAY : none'>h<p style='float:none'>b<p hidden=until-found>c", "a\n\nb\n\nc"),
        ("<body style=display:none>a", "a"),
        ("<a href=/x>a</a><img alt=b>", "a"),
    ],
)
def test_the_readers_view(markup, text):
    assert html.text(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("see <a href='https://deft-lang.org'>docs</a> now", "see docs (https://deft-lang.org) now"),
        ("<a href=/x>a </a>b <a name=n>c</a>", "a (/x) b c"),
        ("<a href=/x><h2>a</h2></a>b", "a (/x)\n\nb"),
        ("<a href=/x><img alt=' A  b'></a><img src=c>", "[image: A b] (/x)"),
    ],
)
def test_links_and_images(markup, text):
    assert html.text(markup, links=True, images=True) == text


@pytest.mark.parametrize(
    ("markup", "selector", "text"),
    [
        ("<div class=main>wanted</div><div>noise</div>", "div.main", "wanted"),
        ("<div>a<div>b</div></div>", "div", "a\nb"),
        ("<b>a</b>-<b>b</b>", "b", "a\nb"),
        ("<p>a<p>b", "p", "a\n\nb"),
        ("<p>a", "h1", ""),
        ("<title>T</title>", "title", "T"),
        ("<p hidden>a<b hidden>b</b>", "p", "a"),
        ("<script> {\n }</script>", "script", "{\n }"),
        ("<select><option>a<option>b</select>", "select", "a\nb"),
        ("<template><p>a</template>", "template", "a"),
    ],
)
def test_a_selector_gives_what_it_names(markup, selector, text):
    assert html.text(markup, selector=selector) == text


def test_one_item_has_no_bullet():
    assert node_text(html.open("<ul><li>a <b>b</b><li>c</ul>").css("li")[0]) == "a b"
