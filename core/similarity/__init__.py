"""Compares articles' texts, and never reads the database.

`exact_copies` and `near_copies` find the copies, and `order` puts like articles side by side in
the queue. `diff` shows how two differ, by their `alignment` and the `words` that matter.
"""
