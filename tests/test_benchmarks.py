"""The benchmarks are run by hand, so this keeps them from falling behind a rename unnoticed."""

from importlib import import_module
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"


@pytest.mark.parametrize("name", sorted(each.stem for each in BENCHMARKS.glob("*.py")))
def test_the_benchmark_imports(name, capsys):
    import_module(f"benchmarks.{name}")
    assert capsys.readouterr().out == "", "importing it ran it"
