"""One module for each format.

A format that is read has a `SIGNATURE`, found in the bytes of its files, and `read(document)`,
which yields an `Entry` for each photo and raises `ValueError` at what is malformed.
A format that is written has a function that returns a file's text.
"""
