"""One HTML document: its charset, tree, text, selectors, markup and Markdown."""
