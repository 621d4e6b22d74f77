"""Names and words as numbers, called keys, and constant tables that kernels look keys up in."""

from collections.abc import Mapping

from pagebeam.page.kernels.registry import helper, inlined
from pagebeam.page.kernels.rows import Ints, ints

EMPTY_KEY = 1  # the key of a name with no bytes
KEY_MASK = (1 << 55) - 1  # Python's integers do not wrap, so every product has to stay below 2**63

_UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_Z = b"AZaz"
_CASE_BIT = 0x20


@inlined
def extended(key: int, byte: int) -> int:
    """Return the key of a name with one more byte. The case of ASCII letters does not count."""
    return (key * 131 + (byte | _CASE_BIT if _UPPER_A <= byte <= _UPPER_Z else byte + 0)) & KEY_MASK


def key_of(name: str) -> int:
    """Return the key of a whole name.

    >>> key_of("HREF") == key_of("href") != key_of("data-href")
    True
    """
    key = EMPTY_KEY
    for byte in name.encode():
        key = extended(key, byte)
    return key


@inlined
def is_letter(byte: int) -> bool:
    """Return whether a byte is an ASCII letter."""
    return _LOWER_A <= byte | _CASE_BIT <= _LOWER_Z


@inlined
def read_word(data: bytes, start: int, end: int) -> tuple[int, int]:
    """Return the key of the word at `start`, and where it ends: at anything but an ASCII letter, or at camel case."""
    key, after_lower = EMPTY_KEY, False
    while start < end:
        byte = data[start]
        if not is_letter(byte) or (after_lower and byte < _LOWER_A):
            break
        key, after_lower = extended(key, byte), byte >= _LOWER_A
        start += 1
    return key, start


@inlined
def first_slot(key: int, slots: int) -> int:
    """Return where the search for a key starts among a number of slots, which is a power of two."""
    return ((key ^ key >> 29) & 0x7FFFFFFF) * 0x61C88647 >> 24 & slots - 1


@inlined
def slot_of(table: Ints, key: int) -> int:
    """Return the position of a key in a table, or the free position where it belongs. Its value is at the next."""
    slot = first_slot(key, len(table)) & ~1
    while table[slot] != key and table[slot] != 0:
        slot = slot + 2 & len(table) - 1
    return slot


@inlined
def look_up(table: Ints, key: int) -> int:
    """Return the value of a key, or 0."""
    return int(table[slot_of(table, key) + 1])


@helper
def find_word(data: bytes, start: int, end: int, table: Ints) -> int:
    """Return the value of the first word between `start` and `end` that the table has, or 0."""
    while start < end:
        key, after = read_word(data, start, end)
        if after > start and look_up(table, key):
            return look_up(table, key)
        start = max(after, start + 1)
    return 0


def empty_table(most_keys: int) -> Ints:
    """Return a hash table with room for this many keys, none of which may be 0."""
    return ints(2 << (2 * most_keys).bit_length())


def table_of(values: Mapping[int, int]) -> Ints:
    """Return a table of these keys and values."""
    table = empty_table(len(values))
    cells: Ints = table.data  # type: ignore[assignment]
    for key, value in values.items():
        slot = slot_of(cells, key)
        cells[slot], cells[slot + 1] = key, value
    return table


def table_of_names(names: Mapping[int, str]) -> Ints:
    """Return a table from bits to the names that have them, parted by spaces. A name has the bits of all its entries.

    >>> look_up(table_of_names({1: "ol ul", 2: "ol"}), key_of("ol"))
    3
    """
    values: dict[int, int] = {}
    for bits, listed in names.items():
        for key in map(key_of, listed.split()):
            values[key] = values.get(key, 0) | bits
    return table_of(values)
