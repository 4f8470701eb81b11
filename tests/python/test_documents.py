"""Every Python snippet of the documents runs, and so does the example notebook."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[2]
SNIPPETS = {
    page.name: snippets
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    if (snippets := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
}


@pytest.fixture(autouse=True)
def examples(own_folder):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", SNIPPETS)
def test_snippets(page):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(SNIPPETS[page])], capture_output=True, text=True, timeout=180
    )
    assert done.returncode == 0, done.stderr


def test_notebook(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read("examples/notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd="examples", timeout=120)
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})}
    assert {"text/html", "image/png"} <= shown
