"""Outlook's files: PST and OST stores, and `.msg` messages."""
