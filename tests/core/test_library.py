"""`nightdesk.core` offers the public API, and loads none of it until it is asked for."""

import subprocess
import sys
from types import ModuleType

from nightdesk import core


def modules_loaded_by(statement):
    script = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_every_public_name_is_there_and_no_module_hides_one():
    assert {"Dataset", "export", "undo"} < set(core.__all__)
    assert [name for name in core.__all__ if isinstance(getattr(core, name), ModuleType)] == []


def test_the_records_load_nothing_else_of_the_library():
    loaded = modules_loaded_by("from nightdesk.core import Article")
    assert {name for name in loaded if name.startswith("nightdesk.core.")} == {
        "nightdesk.core.records"
    }


def test_reading_and_correcting_load_no_model_library():
    loaded = modules_loaded_by("from nightdesk.core import Dataset, Search, edit_event, export")
    assert "nightdesk.core.dataset" in loaded and loaded.isdisjoint({"numpy", "spacy", "torch"})
