"""Which pages a job wants."""

import re

from pagebeam.job.settings.definitions import Settings
from pagebeam.page.language_codes import normal_code
from pagebeam.page.urls import Base, domains_of
from pagebeam.page.values import Page


class Filters:
    """The filters of a job. A page without a URL or a language matches nothing."""

    def __init__(self, settings: Settings) -> None:
        self._urls = [re.compile(pattern) for pattern in settings.urls]
        self._skip_urls = [re.compile(pattern) for pattern in settings.skip_urls]
        self._hosts = frozenset(settings.hosts)
        self._skip_hosts = frozenset(settings.skip_hosts)
        self._languages = frozenset(map(normal_code, settings.languages)) | frozenset(settings.languages)
        self._min_words = settings.min_words or 0

    def want_url(self, url: str | None) -> bool:
        """Return whether a page at this URL is worth parsing."""
        if url is None:
            return not self._urls and not self._hosts
        if self._urls and not any(pattern.search(url) for pattern in self._urls):
            return False
        if self._skip_urls and any(pattern.search(url) for pattern in self._skip_urls):
            return False
        if not self._hosts and not self._skip_hosts:
            return True
        domains = set(domains_of(Base(url).host))
        return not domains & self._skip_hosts and (not self._hosts or bool(domains & self._hosts))

    def want_page(self, page: Page) -> bool:
        """Return whether a parsed page is kept, by its language and its number of words."""
        has_language = not self._languages or (page.language is not None and page.language in self._languages)
        return has_language and (page.words or 0) >= self._min_words
