"""A project's SQLite file: its rows, its sessions and the table that holds the log."""

from interval.store.database import FILE, Store, require_plain_target

__all__ = ["FILE", "Store", "require_plain_target"]
