"""The Python blocks of a page run in order, as one script."""

import re

import pytest
from program import TOP


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/python-embedding.md"])
def test_the_blocks_of_a_page_run(page, monkeypatch):
    monkeypatch.chdir(TOP)
    text, names = (TOP / page).read_text(encoding="utf-8"), {}
    blocks = list(re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    assert blocks
    for block in blocks:
        # A failure then has the line of the page.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], page, "exec"), names)  # noqa: S102
