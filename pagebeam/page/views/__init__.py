"""The views of a judged page: its text, Markdown, headings, links and blocks. All are written from the same blocks."""
