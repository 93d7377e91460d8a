"""Failures that a person can act on. Each message names the cause and the cure."""


class NightdeskError(Exception):
    """Shown as one line, without a traceback."""


class BusyError(NightdeskError):
    """Another process holds the write lock. Trying again is safe."""


class ConflictError(NightdeskError):
    """Somebody changed the same thing in the meantime."""


class StorageError(NightdeskError):
    """The disk refused a read or a write. Nothing was changed."""
