import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from hybrid import Editor
from hybrid.cli import app
from hybrid.history.store import FILE_NAME, Store
from tests.history.desk import Desk
from tests.support import require
from tests.world import WAIT

HYBRID = [sys.executable, "-m", "hybrid"]
TOOLS = """
import os, pathlib, time
from hybrid import Image, Registry
registry = Registry()
sent = pathlib.Path(__file__).with_name("sent.txt")

@registry.tool
def send(text: str) -> str:
    with sent.open("a", encoding="utf-8") as file:
        print(text, file=file)
    if text == "hang":
        time.sleep(600)
    return text

@registry.tool(effect="read")
def draw(mime_type: str) -> Image:
    return Image(b"<svg onload='document.title = 1'/>", mime_type)
"""


def eventually(find):
    """What `find` returns, as soon as that is true."""
    deadline = time.monotonic() + 3 * WAIT
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Model:
    """An MCP client that cannot put questions to its user."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.heard = []
        """All that the server has sent for the model to see."""

    def start(self, code, language="python"):
        """A future of the result's text."""

        async def progress(_done, _total, message):
            self.heard.append(message or "")

        async def run():
            result = await self._client.call_tool(
                f"run_{language}", {"code": code}, progress_callback=progress
            )
            self.heard.append(result.model_dump_json())
            return result.content[0].text

        return self._portal.start_task_soon(run)

    def run(self, code):
        return self.start(code).result(6 * WAIT)


class Project:
    """A project folder with an empty scene, and the commands as its user runs them."""

    def __init__(self, folder):
        self.folder, self.scene = folder, folder / "level.glb"
        self.store = Store(folder / ".hybrid" / FILE_NAME)
        self.stderr = folder.parent / "stderr.log"
        self._opened = folder.parent / "opened links"
        note = f"import sys; print(sys.argv[1], file=open({str(self._opened)!r}, 'a'))"
        (browser := folder.parent / "browser.py").write_text(note, encoding="utf-8")
        command = shlex.join([Path(sys.executable).as_posix(), browser.as_posix()])
        self.env = os.environ | {"BROWSER": f"{command} %s"}
        Editor().save(self.scene)
        self.configure('scene = "level.glb"\nscripts = "scripts"')

    def configure(self, settings):
        (self.folder / "scripts").mkdir(exist_ok=True)
        (self.folder / "hybrid.toml").write_text(settings, encoding="utf-8")

    def use_own_tools(self):
        (self.folder / "own_tools.py").write_text(TOOLS, encoding="utf-8")
        self.configure(f"tools = '{self.folder / 'own_tools.py'}'")

    def sent(self):
        file = self.folder / "sent.txt"
        return file.read_text(encoding="utf-8").splitlines() if file.exists() else []

    def hybrid(self, *arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--project", str(self.folder)])

    def _script(self, code):
        (script := self.folder.parent / "script.py").write_text(code, encoding="utf-8")
        return script

    def run(self, code, *flags):
        return self.hybrid("run", self._script(code), *flags)

    def log(self, *flags):
        return json.loads(self.hybrid("log", "--json", *flags).stdout)

    def show(self, run):
        return json.loads(self.hybrid("show", run, "--json").stdout)

    def objects(self):
        nodes = Editor(self.scene).snapshot().nodes.values()
        return {node.name: list(node.position) for node in nodes if not node.part}

    def opened_links(self):
        return self._opened.read_text(encoding="utf-8").split() if self._opened.exists() else []

    @contextlib.contextmanager
    def process(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*HYBRID, *map(str, arguments), "--project", str(self.folder)]
        with subprocess.Popen(command, text=True, env=self.env, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def running(self, code, *flags):
        return self.process("run", self._script(code), *flags)

    @contextlib.contextmanager
    def reviewing(self):
        """Gives the link that `hybrid review` prints."""
        with self.process("review", "--no-browser") as process:
            yield process.stdout.readline().strip()

    @contextlib.contextmanager
    def serving(self, *flags):
        arguments = [
            *HYBRID[1:],
            "serve",
            "--mode",
            "python",
            "--project",
            str(self.folder),
            *map(str, flags),
        ]
        server = StdioServerParameters(command=HYBRID[0], args=arguments, env=self.env)
        name = types.Implementation(name="desktop-app", version="1")
        with self.stderr.open("a") as stderr, start_blocking_portal() as portal:
            client = Client(stdio_client(server, errlog=stderr), client_info=name)
            with portal.wrap_async_context_manager(client):
                yield Model(portal, client)


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "mon jeu").mkdir()
    project = Project(folder)
    yield project
    project.store.close()


@pytest.fixture
def desk(project):
    with contextlib.closing(Desk(project.folder)) as desk:
        yield desk


@pytest.fixture(scope="module")
def browser():
    chromium = require(shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=2000 * WAIT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """After the test, it must have had no error in a script, broken no policy, and stayed on loopback."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
