"""HTML to Markdown, and Markdown to HTML."""
