"""`qdteach start`: the learner's own copy of the course, opened in JupyterLab."""

import contextlib
import hashlib
import json
import os
import re
import shlex
import sysconfig
from collections.abc import Collection, Iterator
from pathlib import Path

from ..assignment import COURSE, PACKAGE
from ..errors import ClassroomError
from ..files import write_whole

PARTS = ("notebooks", "exercises", "project", "docs", "solutions")
FIRST_LESSON = "notebooks/01_deception.ipynb"
# Each file's digest as it was handed out, which tells whether the learner changed it.
RECORD = ".qdteach.json"
LINK_TO_CODE = re.compile(rb"\]\(\.\./qdteach/([\w/]+\.py)\)")


def copy_course(folder: Path, solutions: bool, course: Path = COURSE) -> list[str]:
    """Add what is absent and renew what is untouched. Returns the changed files that have newer versions."""
    folder.mkdir(parents=True, exist_ok=True)
    handed_out: dict[str, str] = {}
    with contextlib.suppress(OSError, ValueError, TypeError):  # without a record, nothing is replaced
        handed_out = dict(json.loads((folder / RECORD).read_bytes()))
    outdated = []
    for name, content in _files(course).items():
        target = folder / name
        if name.startswith("solutions/") and not solutions and not target.exists():
            continue
        latest, present = _digest(content), _digest(target.read_bytes()) if target.is_file() else None
        untouched = present is not None and present == handed_out.get(name)
        if present != latest and (untouched or not os.path.lexists(target)):
            write_whole(target, content)
        elif present != latest:
            outdated += [name] * (handed_out.get(name) != latest)
            continue
        handed_out[name] = latest
    write_whole(folder / RECORD, json.dumps(handed_out, indent=1).encode())
    return outdated


def split_arguments(arguments: list[str], flags: Collection[str]) -> tuple[Path, list[str]]:
    """The folder, and JupyterLab's options. A word after an option is its value, unless that is a flag."""
    folders: list[str] = []
    options: list[str] = []
    wants_value = False
    for word in arguments:
        is_option = word.startswith("-")
        (options if is_option or wants_value else folders).append(word)
        wants_value = is_option and "=" not in word and word.lstrip("-") not in flags
    if len(folders) > 1:
        raise ClassroomError(f"Give one folder, not {folders}. Put quotes around a name with spaces.")
    return Path(folders[0] if folders else "qdteach-course").expanduser().resolve(), options


def start(arguments: list[str], solutions: bool, copy_only: bool) -> None:
    flags: set[str] = set()
    if not copy_only or any(word.startswith("-") for word in arguments):  # these take seconds to import
        from jupyter_server import serverapp
        from jupyterlab.labapp import LabApp

        flags = {*LabApp.flags, *serverapp.flags}
    folder, options = split_arguments(arguments, flags)
    outdated = copy_course(folder, solutions)
    print(f"Your course is in {folder}", flush=True)
    if outdated:
        print("You have changed these files, so they were kept, but there are newer versions:")
        print(*(f"  {name}" for name in outdated), sep="\n")
        print("To get a newer version, rename your copy and run this command again.", flush=True)
    if copy_only:
        return
    ours = [
        f"--{key}={value}"
        for key, value in _settings(folder).items()
        if not any(key in word for word in options)
    ]
    # So that `qdteach check` works in JupyterLab's terminal, where the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with contextlib.chdir(folder):  # terminals open where the server runs
        LabApp.launch_instance(argv=[*ours, *options])


def _settings(folder: Path) -> dict[str, object]:
    settings = {
        "ServerApp.root_dir": folder,
        "LabApp.default_url": f"/lab/tree/{FIRST_LESSON}",
        "LabApp.custom_css": True,  # lab/custom.css tells a lesson's tab from its assignment's
        "ServerApp.tornado_settings": f"static_custom_path={Path(__file__).with_name('lab')}",
    }
    if os.name == "posix":  # unless told which, JupyterLab may start a login shell, and that resets PATH
        settings["ServerApp.terminado_settings"] = (
            f"shell_command={shlex.quote(os.environ.get('SHELL') or 'sh')}"
        )
    return settings


def _files(course: Path) -> dict[str, bytes]:
    """JupyterLab opens nothing outside its folder, so the modules that a page links to come along."""
    files = {name: (course / name).read_bytes() for name in _file_names(course)}
    for page in [name for name in files if name.startswith("docs/") and name.endswith(".md")]:
        for module in map(bytes.decode, LINK_TO_CODE.findall(files[page])):
            files[f"docs/code/{module}"] = (PACKAGE / module).read_bytes()
        files[page] = LINK_TO_CODE.sub(rb"](code/\1)", files[page])
    return files


def _file_names(course: Path) -> Iterator[str]:
    for part in PARTS:
        for path in sorted((course / part).rglob("*")):
            name = path.relative_to(course)
            if path.is_file() and not any(step.startswith((".", "__")) for step in name.parts):
                yield name.as_posix()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
