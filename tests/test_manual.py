"""The notebooks and the examples in the docs run, and the docs keep up with the code."""

import re
import shlex
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

import workbench as wb
from tests.support.lab import isolated_environment
from tests.support.paths import ROOT, SAMPLES
from workbench.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or blocks(p, "sh")], ids=lambda page: page.stem
)
def test_examples_run(page, samples, monkeypatch):
    monkeypatch.chdir(samples.parent)
    namespace = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("workbench "):
            assert main(shlex.split(line, comments=True)[1:]) == (1 if "# exits 1" in line else 0), line


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize(
    ("page", "sample"),
    [
        ("hipdnn", "hipdnn/wildcards.json"),
        ("timings", "hipdnn/autotune.log"),
        ("rocfft", "rocfft/gfx90a_after.dat"),
        ("rocsparse", "rocsparse/after.json"),
        ("tensile", "tensile/library"),
        ("tensile", "tensile/logic_after.yaml"),
        ("overrides", "tensile/tuning.txt"),
        ("aiter", "aiter/a8w8_blockscale_tuned_gemm_after.csv"),
        ("aiter", "aiter/configs"),
        ("miopen", "miopen/gfx90a68_after.fdb.txt"),
    ],
)
def test_every_public_name_is_documented(page, sample):
    """A public name is a promise, so none may appear by accident."""
    document = wb.load(SAMPLES / sample)
    pages = ("python.md", f"formats/{page}.md")
    text = "".join((ROOT / "docs" / page).read_text() for page in pages)
    # A name counts where it is defined, in the first cell of a row or with its arguments, and not where it is used.
    cells = re.findall(r"^\| (`.*?) \|", text, re.MULTILINE) + re.findall(r"`[\w.]+\(", text)
    documented = set(re.findall(r"`(?:wb\.|diff\.)?(\w+)[`(]", " ".join(cells)))
    names = {*wb.__all__, *wb.hipdnn.__all__, *dir(document), *dir(wb.diff(document, document))}
    assert {name for name in names if name[0] != "_"} - documented == set()


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_run(path, samples):
    folder = shutil.copytree(path.parent, samples.parent / "notebooks")
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear the outputs before committing."
    NotebookClient(notebook, timeout=180).execute(cwd=folder, env=isolated_environment(samples.parent))
    # An error in a widget's callback is shown in the widget, and does not fail its cell.
    shown = nbformat.writes(notebook)
    assert not re.search("Traceback|failed unexpectedly|wb-callout wb-bad\\W+/", shown)
