"""The database and the draft files. No other layer writes SQL."""

from nightdesk.core.store.connection import Store

__all__ = ["Store"]
