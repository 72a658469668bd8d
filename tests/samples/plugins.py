"""The manual's examples of plug-ins, so that the tests install what a reader would write."""

import re
from pathlib import Path


def example(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.search(r"```python\n(# my_plugin.py\n.*?)```", text, re.S)[1]


PACING_PLUGIN, IMPORTER_PLUGIN = example("policies.md"), example("importing.md")
