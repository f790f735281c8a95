"""A learner's first minutes in each lesson: `qdteach start`, run as far as a widget, and work it."""

import re
from pathlib import Path

import nbformat
import pytest
from driving import require_tool
from jupyter_lab import CHROMIUM, jupyter_lab
from playwright.sync_api import expect

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
WANTED = {"04": {"slider", "click"}, "07": {"click"}}  # otherwise, a slider


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    require_tool(CHROMIUM, "no chromium on the PATH, so JupyterLab can't be driven in a browser")
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as lab:
        lab.wait_for_kernel("01_deception.ipynb")  # `qdteach start` opens it unasked
        yield lab


def live_widgets(lab, lesson):
    for index, cell in enumerate(nbformat.read(lesson, as_version=4).cells):
        if cell.cell_type == "code":
            shown = lab.run_cell(index)
            if "qdteach-still" in str(cell.outputs):
                yield cell.source, shown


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
