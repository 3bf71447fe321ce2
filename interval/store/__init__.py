"""A project's SQLite file: its texts, its sessions and the answer log."""

from interval.store.database import FILE, Store
from interval.store.log import Entry

__all__ = ["FILE", "Entry", "Store"]
