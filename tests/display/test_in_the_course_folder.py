"""A learner's first minutes in the JupyterLab that `qdteach start` opens: widgets, the stop button, the terminal."""

import ast
import re
import shutil
import symtable
from pathlib import Path

import nbformat
import psutil
import pytest
from driving import require_tool
from endless import COMPARISON, SEARCH, all_end, posix
from jupyter_lab import CHROMIUM, NOTEBOOK, jupyter_lab
from playwright.sync_api import expect

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
WANTED = {"04": {"slider", "click"}, "07": {"click"}}  # otherwise, a slider
TERMINAL_TEXT = """() => {
    const lines = window.jupyterapp.shell.currentWidget.content._term.buffer.active;
    return Array.from({length: lines.length}, (_, n) => lines.getLine(n).translateToString(true)).join("");
}"""
TAB_TITLES = """() => [...document.querySelectorAll("#jp-main-dock-panel .lm-TabBar-tabLabel")].map(
    label => getComputedStyle(label, "::before").content.replace(/^none$|"/g, "") + label.textContent)"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(folder):
    require_tool(CHROMIUM, "no chromium on the PATH, so JupyterLab can't be driven in a browser")
    never_activated = {"PATH": "/usr/bin:/bin", "SHELL": shutil.which("bash") or "", "QDTEACH_WORKERS": ""}
    with jupyter_lab(folder, environment=never_activated) as lab:
        lab.wait_for_kernel("01_deception.ipynb")  # `qdteach start` opens it unasked
        yield lab


def names(source):
    """Those that a cell sets, and those that it takes from earlier cells."""
    symbols = symtable.symtable(source, "cell", "exec").get_symbols()
    own = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    return own, {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)} - own


def live_widgets(lab, lesson):
    cells, done = nbformat.read(lesson, as_version=4).cells, set()
    code = {index: names(cell.source) for index, cell in enumerate(cells) if cell.cell_type == "code"}

    def run(index):
        done.add(index)
        for earlier, (own, _) in code.items():
            if earlier < index and earlier not in done and own & code[index][1]:
                run(earlier)
        return lab.run_cell(index)

    for index in code:
        if "qdteach-still" in str(cells[index].outputs):
            yield cells[index].source, run(index)


def changes(picture, target, position):
    picture.evaluate("image => image.decode()")
    source, pixels = picture.get_attribute("src"), picture.screenshot()
    target.click(position=position)
    expect(picture).not_to_have_attribute("src", source, timeout=60_000)
    picture.evaluate("image => image.decode()")
    return picture.screenshot() != pixels


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_widget_answers_in_the_browser(lab, lesson):
    lab.open(f"notebooks/{lesson.name}")
    wanted = set(WANTED.get(lesson.name[:2], {"slider"}))
    for source, shown in live_widgets(lab, lesson):
        (picture := shown.locator(".qdteach-picture").first).wait_for()
        if (track := shown.locator(".noUi-base").first).count():
            assert changes(picture, track, {"x": 40, "y": 2})
            wanted.discard("slider")
        if "click" in wanted and re.search(r"qd\.explore|Picbreeder", source):
            shown.locator(".qdteach-clicks").wait_for(state="attached")
            assert changes(picture, picture, {"x": 250, "y": 150})
            wanted.discard("click")
        if not wanted:
            break
    lab.close_notebook()
    assert not wanted


@posix
def test_stopping_and_coming_back(lab, folder):
    cells = [SEARCH, COMPARISON, "len(qd.interrupted_comparison().runs['m'])"]
    page = lab.page
    file = next(folder.glob("*/notebooks")) / "stop.ipynb"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel), file
    )
    lab.open("notebooks/stop.ipynb")
    panel = page.locator(".jp-NotebookPanel", has_text="interrupted_comparison().runs")
    outputs, bar = panel.locator(".jp-Cell-outputArea"), page.locator(".qdteach-progress")

    def run(index):
        page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
        page.evaluate("() => { window.jupyterapp.commands.execute('notebook:run-cell') }")

    for index, (progress, advice) in enumerate(
        [("QD-score", "interrupted_run"), ("2 of 4", "2 of 4 runs had")]
    ):
        run(index)
        expect(bar).to_contain_text(progress, timeout=120_000)
        expect(bar).to_be_visible()
        lab.command("notebook:interrupt-kernel")
        expect(outputs.nth(index)).to_contain_text(advice, timeout=30_000)
        assert len(outputs.nth(index).inner_text().strip().splitlines()) <= 2
        expect(bar).to_have_count(0)
    run(2)
    expect(outputs.nth(2)).to_contain_text("2", timeout=30_000)
    lab.command("docmanager:save")
    assert "qdteach-progress" not in file.read_text(encoding="utf-8")

    run(1)  # and a bar that is saved in mid-run folds away
    expect(bar).to_contain_text("2 of 4", timeout=120_000)
    lab.command("docmanager:save")
    (server,) = (p for p in psutil.Process().children() if "start" in p.cmdline())
    workers = [p for p in server.children(recursive=True) if "loky" in " ".join(p.cmdline())]
    lab.close_notebook()
    assert all_end(workers)
    lab.open("notebooks/stop.ipynb")
    expect(outputs.nth(0)).to_contain_text("interrupted_run", timeout=30_000)
    expect(bar).to_be_hidden(timeout=30_000)
    assert "Error" not in "".join(outputs.all_inner_texts())


def test_terminal_tabs_and_glossary(lab, folder):
    lab.open("exercises/01_deception.ipynb")
    assert {"01_deception.ipynb", "Assignment 01_deception.ipynb"} <= set(lab.page.evaluate(TAB_TITLES))

    lab.page.get_by_role("link", name="glossary").last.click()
    lab.page.wait_for_function("window.jupyterapp.shell.currentWidget.context?.path === 'docs/glossary.md'")

    lab.command("terminal:create-new")
    lab.page.wait_for_function(
        f"window.jupyterapp.shell.currentWidget.content._term && /[$#]/.test(({TERMINAL_TEXT})())"
    )
    lab.page.locator(".jp-Terminal").click()
    lab.page.keyboard.type("qdteach check 04_map_elites.ipynb; echo finished $?\n")
    lab.page.wait_for_function(f"/finished \\d/.test(({TERMINAL_TEXT})())")
    said = lab.page.evaluate(TERMINAL_TEXT)
    (course,) = [record.parent for record in folder.glob("*/.qdteach.json")]
    assert f"Reading {course / 'exercises/04_map_elites.ipynb'}" in said and "finished 0" in said
