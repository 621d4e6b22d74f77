"""The notes that Mailman's archives leave where they took a file out of a message."""

import re

from pagebeam.archives.mail.fields import decode_words
from pagebeam.archives.mail.values import Attachment

_STUB = re.compile(
    r"^An? ([\w -]{4,50}) was scrubbed\.\.\.[ \t]*+\n((?:[A-Z]\w{1,8} ?:.*+\n?|[ \t]\S.*+\n?){1,12})", re.MULTILINE
)
_FIELD = re.compile(r"^(Name|Type|Size): *(.*+(?:\n[ \t].*+)*+)", re.MULTILINE)
_MEDIA_TYPES = {
    "HTML attachment": "text/html",
    "embedded message": "message/rfc822",
    "embedded and charset-unspecified text": "text/plain",
}


def scrubbed_attachments(text: str) -> list[Attachment]:
    r"""Return the files that a plain text's stubs stand for. Stubs inside a quotation are another message's.

    >>> scrubbed_attachments("A non-text attachment was scrubbed...\nName: a.pdf\nType: application/pdf\nSize: 5 bytes")
    [Attachment(name='a.pdf', media_type='application/pdf', size=5)]
    """
    files = []
    for kind, lines in _STUB.findall(text) if " was scrubbed..." in text else ():
        fields = {label: value.replace("\n", "").strip() for label, value in _FIELD.findall(lines)}
        name, size = decode_words(fields.get("Name", "")), re.match(r"[0-9]{1,15}", fields.get("Size", ""))
        media_type = fields.get("Type", "").lower() or _MEDIA_TYPES.get(kind, "application/octet-stream")
        files.append(Attachment(None if name in ("", "not available") else name, media_type, size and int(size[0])))
    return files
