"""Codebooks: what is recorded about an event, and how each value is typed, shown and combined.

`loader` makes a `codebook.Codebook` from TOML, and each of its fields has one of the `kinds`.
`dates`, `sizes`, `numerals`, `names` and `languages` read the words for a value, and `phrases`
finds such words in an article. The desk and the models share them.
"""

from nightdesk.core.codebook.codebook import Codebook, Problem, Status
from nightdesk.core.codebook.kinds.base import Colour, Context, Kind, Label, Option, Part
from nightdesk.core.codebook.kinds.choices import (
    ChoiceKind,
    ChoicesKind,
    FlagKind,
    OptionsKind,
    StatusKind,
)
from nightdesk.core.codebook.kinds.date import DateKind
from nightdesk.core.codebook.kinds.fields import Field
from nightdesk.core.codebook.kinds.people import PeopleKind
from nightdesk.core.codebook.kinds.place import PlaceKind
from nightdesk.core.codebook.kinds.plain import NumberKind, TextKind
from nightdesk.core.codebook.kinds.size import SizeKind
from nightdesk.core.codebook.kinds.tags import Tag, TagsKind
from nightdesk.core.codebook.loader import load_codebooks

__all__ = [
    "ChoiceKind",
    "ChoicesKind",
    "Codebook",
    "Colour",
    "Context",
    "DateKind",
    "Field",
    "FlagKind",
    "Kind",
    "Label",
    "NumberKind",
    "Option",
    "OptionsKind",
    "Part",
    "PeopleKind",
    "PlaceKind",
    "Problem",
    "SizeKind",
    "Status",
    "StatusKind",
    "Tag",
    "TagsKind",
    "TextKind",
    "load_codebooks",
]
