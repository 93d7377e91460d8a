"""What the import contracts in pyproject.toml cannot see."""

from graphlib import TopologicalSorter

import grimp


def test_no_circle_runs_through_the_top_of_a_package():
    """`acyclic_siblings` compares a package's children, and leaves out its `__init__.py`."""
    graph = grimp.build_graph("nightdesk.core", "nightdesk.tui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert order.index("nightdesk.core.dataset.upgrade") < order.index("nightdesk.core.dataset")
