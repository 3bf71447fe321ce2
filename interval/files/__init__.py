"""Reading and writing users' files."""

from interval.files.decoding import read_text
from interval.files.prose import AmbiguousColumn, text_columns
from interval.files.reading import read_batches, read_table
from interval.files.table import Table
from interval.files.writing import FORMATS, write_table

__all__ = [
    "FORMATS",
    "AmbiguousColumn",
    "Table",
    "read_batches",
    "read_table",
    "read_text",
    "text_columns",
    "write_table",
]
