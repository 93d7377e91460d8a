"""The public API, by subject. A type checker takes `x as x` to mean that `x` is exported."""

# ruff: noqa: I001

# Opening a dataset
from .dataset import Dataset as Dataset
from .settings import Settings as Settings
from .codebook import Codebook as Codebook, Field as Field, load_codebooks as load_codebooks
from .errors import (
    NightdeskError as NightdeskError,
    BusyError as BusyError,
    ConflictError as ConflictError,
    StorageError as StorageError,
)

# Records
from .records import (
    Article as Article,
    CaseUpdate as CaseUpdate,
    Event as Event,
    Guess as Guess,
    PartialDate as PartialDate,
    Person as Person,
    Place as Place,
    Report as Report,
    Review as Review,
    Ruling as Ruling,
    Size as Size,
    Span as Span,
    SuggestedReport as SuggestedReport,
    Suggestion as Suggestion,
    Value as Value,
    Values as Values,
)

# Bringing articles in
from .dataset.articles import (
    Added as Added,
    add_article as add_article,
    edit_article as edit_article,
    restore_version as restore_version,
)
from .pipeline.intake import Imported as Imported, import_file as import_file
from .pipeline.prepare import Prepared as Prepared, prepare as prepare
from .pipeline.nightly import StepOutcome as StepOutcome, nightly as nightly

# Reading
from .store.articles import get_article as get_article
from .store.events import all_events as all_events
from .dataset.events import (
    EventDetails as EventDetails,
    event_details as event_details,
    get_event as get_event,
)
from .dataset.reviews import reviewed_articles as reviewed_articles, reviews_of as reviews_of
from .dataset.history import history_of as history_of

# Searching and counting
from .dataset.search import Found as Found, Search as Search
from .pipeline.counting import count as count
from .pipeline.export.counts import Count as Count, write_count as write_count
from .dataset.statistics import Table as Table, statistics_page as statistics_page

# Corrections
from .dataset.corrections import (
    edit_event as edit_event,
    follow_article as follow_article,
    merge_events as merge_events,
    merge_people as merge_people,
    split_report as split_report,
)
from .dataset.loose_ends import (
    duplicate_events as duplicate_events,
    duplicate_people as duplicate_people,
    keep_apart as keep_apart,
)
from .dataset.tags import (
    add_tag as add_tag,
    list_tags as list_tags,
    rename_tag as rename_tag,
    retire_tag as retire_tag,
)
from .dataset.undo import redo as redo, undo as undo

# Rulings and cases
from .dataset.rulings import (
    reinstate_article as reinstate_article,
    retract_article as retract_article,
    rule_event as rule_event,
)
from .dataset.cases import (
    Case as Case,
    add_update as add_update,
    case_of as case_of,
    remove_update as remove_update,
)

# Exports and releases
from .pipeline.export import Exported as Exported, export as export
from .pipeline.export.selection import ExportFilter as ExportFilter
from .pipeline.export.release_check import concerns as concerns
from .pipeline.export.releases import (
    Released as Released,
    release as release,
    released_event as released_event,
)

# Erasing a person
from .pipeline.erasing import (
    Erased as Erased,
    ErasurePlan as ErasurePlan,
    WhichPersonError as WhichPersonError,
    carry_out as carry_out,
    erase as erase,
    plan_erasure as plan_erasure,
)

# Suggestions
from .suggest.choosing import Models as Models
