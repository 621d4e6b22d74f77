"""Where a script ends. After `<!--` and then `<script`, the next `</script>` is only text."""

from pagebeam.page.kernels.registry import helper
from pagebeam.page.scan.skipping import hides_end_tag
from pagebeam.page.scan.syntax import BANG, DASH, GREATER, LESS, SLASH, byte_at, find_end_tag, read_tag_name
from pagebeam.page.scan.traits import SCRIPT

_PLAIN, _ESCAPED, _DOUBLE_ESCAPED = range(3)  # as the HTML standard names the states
_NAME_SIZE = len("script")


@helper
def script_end(data: bytes, start: int) -> int:
    """Return where the end tag of the script whose text begins at `start` is, or the length of the data."""
    end = find_end_tag(data, start, SCRIPT)
    if not hides_end_tag(data, start, end):
        return end
    state = _PLAIN
    for at in range(start, len(data)):
        if data[at] == GREATER and at >= start + 2 and data[at - 1] == data[at - 2] == DASH:
            state = _PLAIN
        elif data[at] != LESS:
            continue
        elif byte_at(data, at + 1) == BANG and byte_at(data, at + 2) == byte_at(data, at + 3) == DASH:
            state = max(state, _ESCAPED)
        elif byte_at(data, at + 1) == SLASH and _names_script(data, at + 2):
            if state != _DOUBLE_ESCAPED:
                return at
            state = _ESCAPED
        elif state == _ESCAPED and _names_script(data, at + 1):
            state = _DOUBLE_ESCAPED
    return len(data)


@helper
def _names_script(data: bytes, position: int) -> bool:
    name, end = read_tag_name(data[position : position + _NAME_SIZE + 1], 0)
    return name == SCRIPT and end == _NAME_SIZE
