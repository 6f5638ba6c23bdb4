"""Who may use the page's server."""

import contextlib
import json
import sys
from urllib.parse import urlsplit

import httpx2
import pytest

from hybrid.dispatch.questions import Answer
from hybrid.history.inbox import Inbox
from hybrid.workspace.asking import serve_page
from hybrid.workspace.options import SourceOptions
from hybrid.workspace.runs import RecordedRuns
from tests.history.conftest import eventually


@pytest.fixture
def served(project):
    """The server, a client of it, and the future of the one question that waits."""
    runs = RecordedRuns(SourceOptions(project.folder))
    inbox = Inbox(runs.store)
    with contextlib.closing(runs.store), contextlib.closing(serve_page(None, runs, inbox=inbox)) as server:
        answer = inbox.ask(json.dumps({"code": "", "language": "python"}))
        with httpx2.Client(base_url=server.link, trust_env=False) as client:
            yield server, client, answer
        answer.cancel()


def origin_of(server):
    return f"http://{urlsplit(server.link).netloc}"


def test_only_the_page_itself_can_answer(served):
    server, client, answer = served
    origin, path = origin_of(server), f"questions/{client.get('state').json()['questions'][0]}/answer"
    for url, headers in [
        (f"{origin}/{path}", {"Origin": origin}),
        (f"{origin}/{'é' * 32}/{path}", {"Origin": origin}),
        (path, {}),
        (path, {"Origin": "null"}),
        (path, {"Origin": "http://127.0.0.1:1"}),
        (path, {"Origin": "http://other.example", "Host": "other.example"}),
    ]:
        assert client.post(url, headers=headers, json={"allowed": True}).status_code == 403
    for body in ("", "[]", '{"allowed": "false"}'):
        assert client.post(path, headers={"Origin": origin}, content=body).status_code == 400
    assert not answer.done()
    replies = [client.post(path, headers={"Origin": origin}, json={"allowed": yes}) for yes in (False, True)]
    assert [reply.status_code for reply in replies] == [200, 409] and answer.result() == Answer(False)


def test_reading_needs_the_secret_too(served):
    server, client, _ = served
    for path in ("", "state", "static/page.js", "runs/1"):
        assert client.get(f"{origin_of(server)}/{path}").status_code == 403
    assert client.get("state", headers={"Host": "other.example"}).status_code == 403
    assert client.get("static/..%2Froutes.py").status_code == 404
    assert "default-src 'none'" in client.get("").headers["Content-Security-Policy"]


def test_a_picture_that_could_hold_a_script_is_not_served(project, served):
    project.use_own_tools()
    project.run('draw("image/svg+xml"); draw("image/png")')
    assert [served[1].get(f"runs/1/images/{number}").status_code for number in range(3)] == [404, 200, 404]


def test_other_processes_know_for_how_long_a_page_is_open(project, served):
    assert not project.store.has_open_page()
    served[1].get("state")
    assert project.store.has_open_page()
    eventually(lambda: not project.store.has_open_page())


def test_with_no_way_to_reach_the_user_the_script_is_refused_at_once(project):
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        project.env.pop(name, None)
    if sys.platform != "linux":
        pytest.skip("this system always has a browser")
    with project.serving("--review", "--no-history") as model:
        assert "there is no browser" in model.run('place_object("cube", [0, 0, 0])')
    assert project.objects() == {} and "http" not in project.stderr.read_text()
