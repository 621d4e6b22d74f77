"""Bytes to text, for pages and mail."""
