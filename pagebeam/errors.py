"""The exceptions that pagebeam raises."""


class PagebeamError(Exception):
    """The base of every failure that pagebeam reports."""


class LimitError(PagebeamError):
    """The input is past a stated limit of size or nesting, or has a shape that would stall the parser."""


class SelectorError(PagebeamError):
    """A CSS selector cannot be parsed."""


class CharsetError(PagebeamError):
    """The caller named an encoding that is not known."""
