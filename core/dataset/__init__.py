"""The rules of the dataset: reviews, events, people, carry-over, merging and undo."""

from nightdesk.core.dataset.dataset import Dataset

__all__ = ["Dataset"]
