"""What a page states about itself, and what it shows: title, authors, dates and the like."""
