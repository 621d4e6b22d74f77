"""The media types of the bodies that pagebeam reads as pages."""

HTML = "text/html"
XHTML = "application/xhtml+xml"
PLAIN_TEXT = "text/plain"
