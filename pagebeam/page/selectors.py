"""The user's CSS selectors: those that fill `fields`, and those that overrule the chrome decision."""

import re

from pagebeam.html.document import Document, check_selector
from pagebeam.html.text import node_text
from pagebeam.page.options import Options, SiteSelectors
from pagebeam.page.scan.attributes import DROP_ATTRIBUTE, KEEP_ATTRIBUTE
from pagebeam.page.urls import Base, domains_of

_WITH_ATTRIBUTE = re.compile(r"(.*[^\\])@([\w:.-]+)\s*", re.S)


class Selectors:
    """The selectors of one `Options`. One that is not valid CSS is a `SelectorError` at once."""

    def __init__(self, options: Options) -> None:
        self._everywhere = SiteSelectors(options.keep, options.drop)
        self._sites = {Base(f"http://{host.strip('.')}").host or host: site for host, site in options.sites.items()}
        self._fields = {
            name: match.groups() if (match := _WITH_ATTRIBUTE.fullmatch(css)) else (css, None)
            for name, css in options.select.items()
        }
        overruling = [css for group in (self._everywhere, *self._sites.values()) for css in (*group.keep, *group.drop)]
        self.overrule = bool(overruling)
        self.need_whole_page = self.overrule or bool(self._fields)
        for css in (*overruling, *(css for css, _ in self._fields.values())):
            check_selector(css)

    def fields(self, document: Document | None) -> dict[str, list[str]]:
        """Return the text, or the attribute, of each match of each named selector."""
        found = {}
        for name, (css, attribute) in self._fields.items():
            nodes = document.css(css) if document else []
            if attribute is None:
                found[name] = [node_text(node) for node in nodes]
            else:
                values = ({key.lower(): value for key, value in node.attributes.items()} for node in nodes)
                found[name] = [value[attribute.lower()] or "" for value in values if attribute.lower() in value]
        return found

    def for_host(self, host: str | None) -> dict[str | None, SiteSelectors]:
        """Return the selectors to keep and to drop on a host, by their site. Those for every site are under None."""
        groups: dict[str | None, SiteSelectors] = {None: self._everywhere}
        groups.update((domain, self._sites[domain]) for domain in domains_of(host) if domain in self._sites)
        return groups

    def mark(self, document: Document, host: str | None) -> None:
        """Set an attribute on the elements to keep and to drop, which the scan reads."""
        for attribute in (KEEP_ATTRIBUTE, DROP_ATTRIBUTE):  # a page cannot mark itself
            for node in document.css(f"[{attribute}]"):
                del node.attrs[attribute]
        for group in self.for_host(host).values():
            for attribute, selectors in ((KEEP_ATTRIBUTE, group.keep), (DROP_ATTRIBUTE, group.drop)):
                for node in document.css(",".join(selectors)) if selectors else ():
                    target = document.tree.body if node.tag == "html" else node
                    if target is not None:
                        target.attrs[attribute] = "1"
