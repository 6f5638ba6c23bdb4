"""Rules on the package's imports that no linter checks."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions

import grimp

from tests.support import ROOT

MADE_BY_PYTHONNET = {"System"}


def test_no_modules_import_each_other_in_a_circle_not_even_for_types():
    graph = grimp.build_graph("hybrid", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports["hybrid"] = set()  # it loads each public name on first use, and the editor is built on those
    assert len(list(TopologicalSorter(imports).static_order())) > 300


def test_every_imported_package_is_declared():
    def plain(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        needs for name, needs in project["optional-dependencies"].items() if name not in ("dev", "peers")
    ]
    declared = {plain(need) for needs in (project["dependencies"], *extras) for need in needs}
    imported = set()
    for path in (ROOT / "hybrid").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    foreign = imported - sys.stdlib_module_names - MADE_BY_PYTHONNET - {"hybrid"}
    assert {name for name in foreign if not declared & set(map(plain, providers.get(name, [name])))} == set()
