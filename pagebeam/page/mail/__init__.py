"""The sender's own words in a mail body, told from quotations, signatures and footers."""
