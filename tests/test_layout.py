"""The source keeps to the conventions in CONTRIBUTING.md."""

import ast
from collections import Counter
from pathlib import Path

TESTS = Path(__file__).parent
SOURCE = TESTS.parent / "src" / "tutorloop"


def test_no_two_classes_have_the_same_name():
    paths = (path for path in SOURCE.rglob("*.py") if path.parent.name != "migrations")
    nodes = (node for path in paths for node in ast.parse(path.read_text("utf-8")).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_templates_have_no_long_lines():
    for path in SOURCE.rglob("*.html"):
        assert max(map(len, path.read_text("utf-8").splitlines())) <= 140, path


def test_each_folder_of_tests_mirrors_one_of_the_source():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.rglob("test_*.py")}
    assert [folder for folder in folders if not (SOURCE / folder).is_dir()] == []
