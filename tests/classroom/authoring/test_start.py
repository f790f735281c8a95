import json
import os
import re
import tomllib
from pathlib import Path

import nbformat
import pytest
from classroom.handing_in import write
from jupyterlab.labapp import LabApp

from qdteach.classroom.assignment import COURSE, PACKAGE
from qdteach.classroom.authoring.course_folder import PARTS, copy_course
from qdteach.cli import main


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.glob("*/*")
    }


def test_an_upgrade_keeps_every_changed_file(tmp_path):
    course, mine = tmp_path / "course", tmp_path / "mon cours é"
    first = dict.fromkeys(["notebooks/a", "notebooks/b", "exercises/c", "exercises/d"], "old")
    write(course, first | {"solutions/c": "answer"})
    (course / "notebooks/a").chmod(0o444)
    assert copy_course(mine, False, course) == [] and contents(mine) == first
    assert (mine / "notebooks/a").stat().st_mode & 0o200

    changed = {"exercises/c": "mine", "exercises/d": "mine", "notebooks/e": "mine"}
    write(mine, changed)
    write(course, dict.fromkeys(["notebooks/b", "exercises/c", "notebooks/e"], "new"))
    for _ in range(2):
        assert copy_course(mine, True, course) == ["notebooks/e", "exercises/c"]
        assert contents(mine) == first | changed | {"notebooks/b": "new", "solutions/c": "answer"}

    write(mine, {".qdteach.json": "[damaged"})
    write(course, {"notebooks/b": "newer"})
    assert "notebooks/b" in copy_course(mine, False, course) and contents(mine)["notebooks/b"] == "new"


@pytest.mark.parametrize(
    ("arguments", "folder", "options"),
    [
        ("", "qdteach-course", ""),
        ("--port 9000", "qdteach-course", "--port 9000"),
        ("--port 9000 here --no-browser", "here", "--port 9000 --no-browser"),
        ("--no-browser here --solutions", "here", "--no-browser"),
        ("--ServerApp.open_browser False --port=1 here", "here", "--ServerApp.open_browser False --port=1"),
    ],
)
def test_options_go_to_jupyterlab(tmp_path, monkeypatch, arguments, folder, options):
    launched = []
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: launched.extend(argv))
    monkeypatch.chdir(tmp_path)
    main(["start", *arguments.split()])
    assert os.listdir() == [folder]
    assert [word for word in launched if "_settings=" not in word and "custom_css" not in word] == [
        f"--ServerApp.root_dir={Path(folder).resolve()}",
        "--LabApp.default_url=/lab/tree/notebooks/01_deception.ipynb",
        *options.split(),
    ]


def test_copy_only_starts_no_server(tmp_path, monkeypatch):
    monkeypatch.setattr(LabApp, "launch_instance", None)
    main(["start", "--copy-only", str(tmp_path)])
    assert (tmp_path / ".qdteach.json").exists()


def test_labs_and_docs_come_too(tmp_path):
    names = ["docs/glossary.md", "notebooks/labs/robots.ipynb"]
    write(
        tmp_path / "course",
        dict.fromkeys([*names, "notebooks/.ipynb_checkpoints/a", "solutions/__pycache__/b"], "x"),
    )
    copy_course(tmp_path / "mine", True, tmp_path / "course")
    assert sorted(json.loads((tmp_path / "mine/.qdteach.json").read_bytes())) == names


def test_every_link_leads_to_a_file_in_the_learners_folder(tmp_path):
    copy_course(tmp_path, False)
    pages = {page: page.read_text(encoding="utf-8") for page in tmp_path.glob("docs/*.md")}
    for notebook in tmp_path.rglob("*.ipynb"):
        cells = nbformat.read(notebook, as_version=4).cells
        pages[notebook] = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = {
        (page.parent / link).resolve()
        for page, text in pages.items()
        for link in re.findall(r"(?m)(?:\]\(|^\[.+\]: )(?![a-z]+:)([^)#\s]+)", text)
    }
    assert [link for link in links if not (link.exists() and link.is_relative_to(tmp_path))] == []
    assert (novelty := tmp_path / "docs/code/novelty.py") in links
    assert novelty.read_bytes() == (PACKAGE / "novelty.py").read_bytes()


def test_a_wheel_carries_all_that_is_copied():
    project = tomllib.loads((COURSE / "pyproject.toml").read_text(encoding="utf-8"))
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert included == {part: f"qdteach/course/{part}" for part in PARTS if (COURSE / part).is_dir()}
