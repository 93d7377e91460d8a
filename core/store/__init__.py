"""The database and the draft files. No other layer writes SQL on the team's data.

`connection` has the `Store`, and `schema/` the tables. Most other modules are the SQL of one
subject, whose rules are in `nightdesk.core.dataset`.
"""

from nightdesk.core.store.connection import Store

__all__ = ["Store"]
