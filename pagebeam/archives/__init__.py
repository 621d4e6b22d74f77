"""A file's bytes as records: WARC, ARC, WACZ, mbox, Maildir, eml, MHTML and loose HTML."""
