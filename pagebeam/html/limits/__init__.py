"""The limits on one document, and the checks that refuse markup which would stall the parser."""
