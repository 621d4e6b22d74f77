"""The HTML reports of `pagebeam inspect`."""
