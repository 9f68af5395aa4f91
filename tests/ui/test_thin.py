import ast
from pathlib import Path

import habitus.ui


def test_no_user_interface_reaches_for_the_store():
    """import-linter sees only imports, and `Habitus.store` needs none."""
    uses = [
        f"{file.name}:{node.lineno}"
        for file in Path(habitus.ui.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr == "store" and not ast.unparse(node.value).endswith("paths")
    ]
    assert uses == []
