"""The names of time zones that dates in pages and in mail use."""

_NAMES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "edt",
    0: "z ut utc gmt wet",
    1: "bst cet met mez west",
    2: "cest mest mesz eet sast",
    3: "eest msk",
    8: "hkt sgt awst",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}

# Minutes east of UTC, by lower-case name. CST is North America's, as in RFC 5322. IST has three meanings and no entry.
ZONE_MINUTES = {name: int(60 * hours) for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
