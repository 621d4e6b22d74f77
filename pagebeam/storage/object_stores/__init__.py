"""Object stores. S3 and Cloud Storage are reached by their makers' clients, and other schemes through Beam.

`pyarrow.fs` lists no ETag or generation and deletes one object at a time. fsspec would add an asynchronous client for
each store. With the makers' clients, each operation here is one request for a file, or for a page of files.
"""
