"""The one reader for users' tables: flower tables, move logs and study designs."""

from foragesim.tables.sheet import Sheet, read_table

__all__ = ["Sheet", "read_table"]
