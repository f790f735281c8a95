"""The real JupyterLab, shown in a headless Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
UNADORNED = ["--disable-gpu", "--disable-software-rasterizer", "--disable-smooth-scrolling"]
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
NBGRADER = [
    f"nbgrader.server_extensions.{name}"
    for name in ("assignment_list", "course_list", "formgrader", "validate_assignment")
]
WITHOUT_NBGRADER = {  # learners don't have it, and it is slow to load
    "jupyter_server_config.json": {"ServerApp": {"jpserver_extensions": dict.fromkeys(NBGRADER, False)}},
    "labconfig/page_config.json": {"disabledExtensions": {"@jupyter/nbgrader": True}},
}
QDTEACH = (sys.executable, "-c", "from qdteach.cli import main; main()")
WIDGET = "application/vnd.jupyter.widget-view+json"
NOTEBOOK = "window.jupyterapp.shell.currentWidget"


class Lab:
    def __init__(self, page):
        self.page = page

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def wait_for_kernel(self, name):
        session = f"{NOTEBOOK}?.sessionContext?.session"
        self.page.wait_for_function(
            f"window.jupyterapp && {session}?.name === '{name}' && {session}.kernel?.connectionStatus === 'connected'"
        )

    def open(self, path):
        self.command("docmanager:open", path=path, factory="Notebook")
        self.wait_for_kernel(path.rpartition("/")[2])

    def cell(self, index):
        """A cell of the open notebook, brought into view."""
        self.page.evaluate(f"{NOTEBOOK}.content.scrollToItem({index}, 'start')")
        panel = self.page.evaluate(f"{NOTEBOOK}.id")
        return self.page.locator(f'[id="{panel}"] .jp-Cell[data-windowed-list-index="{index}"]')

    def outputs(self):
        """The outputs of each cell, as they would be saved."""
        return self.page.evaluate(
            f"{NOTEBOOK}.content.widgets.map(cell => cell.model.outputs?.toJSON() ?? [])"
        )

    def run_cell(self, index):
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
        self.command("notebook:run-cell")
        _no_errors(self.outputs()[index])
        return self.cell(index)

    def run_all(self):
        self.command("notebook:run-all-cells")
        _no_errors(output for cell in self.outputs() for output in cell)

    def save_and_reload(self, path):
        self.command("docmanager:save")
        self.page.reload()
        self.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        self.open(path)

    def close_notebook(self):
        self.page.evaluate(
            f"async () => {{ const n = {NOTEBOOK}; await n.sessionContext.shutdown(); n.context.dispose(); }}"
        )


@contextmanager
def jupyter_lab(folder, command=QDTEACH, plain=False, environment=None):
    """Started by `qdteach start` or, if `plain`, by `jupyter lab` on `folder` itself."""
    course = [*command, "start", str(folder / "mon cours d'été")]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    private = {f"JUPYTER_{kind}_DIR": str(folder / kind.lower()) for kind in ("CONFIG", "DATA", "RUNTIME")}
    for name, settings in WITHOUT_NBGRADER.items():
        (folder / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "config" / name).write_text(json.dumps(settings), encoding="utf-8")
    options = ["--no-browser", "--port", str(port), "--allow-root", "--expose-app-in-browser", *OFFLINE]
    with (folder / "server.log").open("wb") as log:
        server = subprocess.Popen(
            [*([sys.executable, "-m", "jupyterlab", str(folder)] if plain else course), *options],
            env=os.environ | (environment or {}) | private | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
    try:
        _wait_for_port(port, server, folder / "server.log")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *UNADORNED])
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.set_default_timeout(90_000)
            page.goto(f"http://127.0.0.1:{port}/?token={token}")
            page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
            yield Lab(page)
    finally:
        server.terminate()
        server.wait(30)


def _no_errors(outputs):
    errors = [line for output in outputs for line in output.get("traceback", ())]
    assert not errors, "\n".join(errors)


def _wait_for_port(port, server, log):
    for _ in range(600):
        assert server.poll() is None, log.read_text(encoding="utf-8")
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("JupyterLab did not start")
