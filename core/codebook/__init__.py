"""Codebooks: what is recorded about an event, and how each value is typed, shown and combined."""

from nightdesk.core.codebook.codebook import Codebook, Problem, Status
from nightdesk.core.codebook.fields import Field
from nightdesk.core.codebook.kinds.base import Colour, Context, Kind, Label, Option, Part
from nightdesk.core.codebook.kinds.people import PeopleKind
from nightdesk.core.codebook.kinds.tags import Tag, TagsKind
from nightdesk.core.codebook.loader import load_codebooks

__all__ = [
    "Codebook",
    "Colour",
    "Context",
    "Field",
    "Kind",
    "Label",
    "Option",
    "Part",
    "PeopleKind",
    "Problem",
    "Status",
    "Tag",
    "TagsKind",
    "load_codebooks",
]
