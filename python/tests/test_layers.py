"""The package's imports go one way. Those inside functions, and those only for types, count too."""

import ast
import graphlib
from pathlib import Path

import pytest

import spoolhouse

# A module or a subpackage imports only from the rows below its own.
LAYERS = [
    ["__init__", "__main__"],
    ["_index"],
    ["_selection"],
    ["_spool"],
    ["_derive", "_export"],
    ["_xarray"],
    ["_query"],
    ["_samples", "_connection", "_generated"],
    ["_asking"],
    ["_calls", "_selectors", "_uploads"],
    ["_pipe", "_values"],
    ["_wire", "_node"],
    ["_regex", "_windows"],
    ["errors", "results", "_records", "_display"],
]
ROW_OF = {name: row for row, names in enumerate(LAYERS) for name in names}


def imports_in(package):
    """For each module, such as `_spool.plans`, the package's modules that it imports."""
    paths = {
        path.relative_to(package).with_suffix("").parts: path for path in package.rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        imported = graph[".".join(module)] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = (*module[: -node.level], *(node.module.split(".") if node.module else ()))
                for alias in node.names:
                    readings = [(*base, alias.name), base, (*base, "__init__")]
                    imported.add(".".join(next(one for one in readings if one in paths)))
    return graph


def upward_imports(graph):
    def top(module):
        return module.partition(".")[0]

    return [
        f"{module} imports {other}"
        for module, imported in graph.items()
        for other in imported
        if top(other) != top(module) and ROW_OF[top(other)] <= ROW_OF[top(module)]
    ]


def test_imports_go_down_the_layers_and_form_no_cycle():
    graph = imports_in(Path(spoolhouse.__file__).parent)
    assert "_samples.stored" in graph["_query"]
    assert upward_imports(graph) == []
    graphlib.TopologicalSorter(graph).prepare()


def test_the_check_sees_an_import_inside_a_function(tmp_path):
    (tmp_path / "_samples").mkdir()
    (tmp_path / "_samples/read.py").write_text("def read():\n    from .. import _query\n")
    (tmp_path / "_query.py").write_text("from ._samples.read import read\n")
    graph = imports_in(tmp_path)
    assert upward_imports(graph) == ["_samples.read imports _query"]
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(graph).prepare()
