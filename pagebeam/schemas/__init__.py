"""The tables: their columns, declared once, and pages as Arrow record batches."""
