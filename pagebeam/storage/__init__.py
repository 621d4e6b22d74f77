"""Bytes from disks, HTTP and object stores; listing inputs; hiding the credentials in their names."""
