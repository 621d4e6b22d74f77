import re
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam import SelectorError, html


def element(tag, *children, **attrs):
    return {"tag": tag, "attrs": attrs, "children": list(children)}


def test_an_element_holds_its_attributes_and_children():
    tree = html.parse("<p class='x'>Hello <b>world</b>!</p>", fragment=True)
    assert tree == element("p", "Hello ", element("b", "world"), "!", **{"class": "x"})


def test_a_lone_top_level_element_is_returned_itself():
    body = element("body", element("div", element("p", "hi")))
    assert html.parse("<div><p>hi</p></div>") == element("html", element("head"), body)


def test_a_doctype_makes_a_list():
    doctype, root = html.parse("<!DOCTYPE html><p>x</p>")
    assert (doctype, root["tag"]) == ({"doctype": "html"}, "html")


@pytest.mark.parametrize(
    ("markup", "nodes"),
    [
        ("a<b>c</b>d", ["a", element("b", "c"), "d"]),
        ("", []),
        ("text", ["text"]),
        ("<!-- a -->", [{"comment": " a "}]),
        ("<?php x ?>", [{"comment": "?php x ?"}]),
        ("<td>a</td>", ["a"]),
        ("<input disabled>", element("input", disabled="")),
        ("<a title='&lt;&#x1F600;'>&amp;</a>", element("a", "&", title="<😀")),
        ("<template><p>x</template>", element("template", element("p", "x"))),
        ("<My-Card>x", element("my-card", "x")),
        ("<svg viewbox=1><clippath/></svg>", element("svg", element("clipPath"), viewBox="1")),
    ],
)
def test_fragments(markup, nodes):
    assert html.parse(markup, fragment=True) == nodes


@pytest.mark.parametrize(
    ("markup", "identifiers"),
    [
        ('<!DOCTYPE html PUBLIC "p" "s">', {"public_id": "p", "system_id": "s"}),
        ('<!DOCTYPE html PUBLIC "p">', {"public_id": "p"}),
        ("<!DOCTYPE html SYSTEM 'a\"b'>", {"system_id": 'a"b'}),
    ],
)
def test_a_doctype_keeps_its_identifiers(markup, identifiers):
    assert html.parse(markup)[0] == {"doctype": "html", **identifiers}
    assert html.serialize(markup).startswith(markup)


@pytest.mark.parametrize(
    ("selector", "texts"),
    [
        ("p.x, p#y", ["1", "2"]),
        ("#y, p, .x", ["1", "2"]),
        ("div > p:last-child", ["2"]),
        ("p:has(+ p)", ["1"]),
        ("a[href]", []),
    ],
)
def test_select_gives_each_match_once_and_in_order(selector, texts):
    found = html.select("<div><p class=x>1</p><p id=y>2</p></div>", selector)
    assert [match["children"][0] for match in found] == texts


def test_select_gives_nested_matches_whole():
    inner = element("div", "b")
    assert html.select("<div>a<div>b</div></div>", "div") == [element("div", "a", inner), inner]


def test_select_reads_a_title_and_link_targets():
    page = "<title>T</title><a href=/a>a</a><a name=b>b</a>"
    assert html.select(page, "title") == [element("title", "T")]
    assert [link["attrs"]["href"] for link in html.select(page, "a[href]")] == ["/a"]


@pytest.mark.parametrize("selector", ["", "p >", "a[", "p:no-such-class", "\ud800"])
@pytest.mark.parametrize("markup", ["", "<p>x"])
def test_a_broken_selector_is_named(selector, markup):
    with pytest.raises(SelectorError, match="not a valid CSS selector"):
        html.select(html.open(markup, fragment=True), selector)


def test_serialize_escapes_again():
    assert html.serialize("<p>a &amp; b</p>", inner=True) == "<p>a &amp; b</p>"
    assert html.serialize("<!doctype html>a<") == "<!DOCTYPE html><html><head></head><body>a&lt;</body></html>"
    assert html.serialize(html.open("a<b>c", fragment=True)) == "a<b>c</b>"


TEXT = st.text(st.sampled_from("ab <>&\"'\n\r\t\xa0é😀;#-"), min_size=1, max_size=6)
ATTRIBUTES = st.dictionaries(st.sampled_from(["id", "class", "data-x"]), TEXT | st.just(""), max_size=2)
LEAVES = st.one_of(
    TEXT,
    st.builds(element, st.sampled_from(["br", "img"])),
    st.builds(element, st.sampled_from(["pre", "textarea", "p"]), TEXT),
    st.builds(dict, comment=st.text("a <&", max_size=4)),
)


def parents(children):
    tags = st.sampled_from(["div", "span", "b", "section", "pre", "template", "x-y"])
    return st.builds(lambda tag, nodes, attrs: element(tag, *nodes, **attrs), tags, st.lists(children), ATTRIBUTES)


def written(node):
    """Markup for a tree, with every character of its text as a reference."""
    if isinstance(node, str):
        return "".join(f"&#{ord(char)};" for char in node)
    if "comment" in node:
        return f"<!--{node['comment']}-->"
    start = "".join([node["tag"], *(f' {name}="{written(value)}"' for name, value in node["attrs"].items())])
    end = "" if node["tag"] in ("br", "img") else f"</{node['tag']}>"
    return f"<{start}>{''.join(map(written, node['children']))}{end}"


@given(st.recursive(LEAVES, parents, max_leaves=12), st.booleans())
def test_serializing_and_parsing_again_gives_the_same_tree(tree, fragment):
    document = html.open("<body>" + written(tree), fragment=fragment)
    assert html.parse(html.serialize(document), fragment=fragment) == html.parse(document)


def html5lib_cases(shared):
    """The cases that `parse` can express: scripting on, and a document or a fragment in `<body>` or `<div>`."""
    with tarfile.open(shared / "formats/html5lib/html5lib-tests.tar.gz") as archive:
        for member in archive:
            if not re.search(r"tree-construction/.*\.dat$", member.name):
                continue
            for case in ("\n\n" + archive.extractfile(member).read().decode()).split("\n\n#data\n")[1:]:
                markup, rest = re.split(r"(?:^|\n)#errors\n", case, maxsplit=1)
                context = re.search(r"#document-fragment\n(.*)", rest)
                if "#script-off" not in rest and (not context or context[1] in ("body", "div")):
                    yield markup, bool(context), rest.split("#document\n", 1)[1].rstrip("\n")


def dump(nodes, indent="| "):
    for node in nodes:
        if isinstance(node, str):
            yield f'{indent}"{node}"'
        elif "comment" in node:
            yield f"{indent}<!-- {node['comment']} -->"
        elif "doctype" in node:
            identifiers = f' "{node.get("public_id", "")}" "{node.get("system_id", "")}"' if len(node) > 1 else ""
            yield f"{indent}<!DOCTYPE {node['doctype']}{identifiers}>"
        else:
            yield f"{indent}<{node['tag']}>"
            yield from (f'{indent}  {name}="{value}"' for name, value in sorted(node["attrs"].items()))
            yield from dump(node["children"], indent + "  ")


def without_namespaces_and_content_nodes(expected):
    lines, contents = [], []
    for line in re.split(r"\n(?=\| )", expected):
        text = line[2:].lstrip(" ")
        depth = len(line) - len(text) - 2
        contents = [outer for outer in contents if outer < depth]
        if text == "content":
            contents.append(depth)
        else:
            text = re.sub(r"^(xlink|xml|xmlns) ", r"\1:", re.sub(r"^<(?:svg|math) ", "<", text))
            lines.append("| " + " " * (depth - 2 * len(contents)) + text)
    return "\n".join(lines)


def test_html5lib_trees(shared):
    cases = list(html5lib_cases(shared))
    different = set()
    for markup, fragment, expected in cases:
        tree = html.parse(markup, fragment=fragment)
        if "\n".join(dump([tree] if isinstance(tree, dict) else tree)) != without_namespaces_and_content_nodes(
            expected
        ):
            different.add(markup)
    assert len(cases) > 1400
    # lexbor reads `<?x?>` as a processing instruction, and keeps no trace of its spacing.
    assert len({markup for markup in different if markup.startswith("<?")}) == 4
    # DOM events are off, so <selectedcontent> gets no copy of the selected option.
    assert len({markup for markup in different if "<selectedcontent>" in markup}) == 4
    # The suite sorts this one's attributes by namespace, which the tree does not give.
    assert "<svg xml:base xml:lang xml:space xml:baaah definitionurl>" in different
    assert len(different) == 9
