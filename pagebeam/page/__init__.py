"""What a page said: blocks, chrome, headings, links and metadata."""
