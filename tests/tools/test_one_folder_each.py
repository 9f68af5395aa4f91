"""A tool lies wholly in its own folder."""

import ast
from importlib.metadata import entry_points
from pathlib import Path

import habitus
from habitus.sources.registry import all_sources
from habitus.targets.registry import targets
from tests.support.logs import SAMPLE_NAMES

PACKAGE = Path(habitus.__file__).parent


def test_no_code_outside_tools_names_a_tool_or_imports_one():
    names = {*all_sources(), *targets()} - {"feed"}
    for target in targets().values():
        names |= {*target.shell_variables, target.project_variable, target.session_variable} - {None}
    found = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        if not path.relative_to(PACKAGE).as_posix().startswith("tools/")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if (isinstance(node, ast.Constant) and node.value in names)
        or (isinstance(node, ast.ImportFrom) and (node.module or "").startswith("habitus.tools"))
    ]
    assert found == []


def test_each_tool_has_its_own_folder_and_a_sample():
    for group, module in (("habitus.sources", "source"), ("habitus.targets", "target")):
        for point in entry_points(group=group):
            if point.name != "feed":
                folder = "continue_dev" if point.name == "continue" else point.name.replace("-", "_")
                assert point.module == f"habitus.tools.{folder}.{module}"
    assert [name for name in all_sources() if not any(name in sample for sample in SAMPLE_NAMES)] == ["feed"]
