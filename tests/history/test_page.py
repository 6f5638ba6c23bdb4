"""The page in a real browser, behind a real `hybrid serve` whose client cannot put questions."""

import contextlib
import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.history.conftest import button, eventually

BUILD = '# Build a farm\nplace_object("barn", [0, 0, 0])\nplace_object("tree", [9, 0, 0])'
WELL = '# Dig a well\nplace_object("well", [-9, 0, 0])'
MOVE = '# Move the {0}\nmove_objects([find_objects(name="{0}").objects[0].id], [0, 0, 5])'
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def expect_picture(page):
    expect(page.locator("main").get_by_alt_text("before and after").first).to_be_visible()  # once loaded


def test_review_refuses_and_then_approves(project, page):
    untouched = project.scene.read_bytes()
    with project.serving("--review") as model:
        assert "Error" not in model.run("get_scene_info()") and project.opened_links() == []
        result = model.start(BUILD)
        (ticket,) = eventually(project.opened_links)
        page.goto(ticket)
        expect(page.get_by_role("heading", name="Build a farm")).to_be_visible()
        expect(page.locator(".changes .tally")).to_have_text("+2")
        expect(page.locator(".changes li").first).to_contain_text("barn")
        expect_picture(page)
        page.get_by_label("Your reason").fill("Too close to the river")
        button(page, "Refuse").click()
        assert "Too close to the river" in result.result() and project.scene.read_bytes() == untouched
        assert model.run("get_scene_info().objects").startswith("0\n")

        result = model.start(WELL)
        expect(page.get_by_role("heading", name="Dig a well")).to_be_visible()
        expect(page).to_have_title(re.compile("Waiting for you"))  # the run shows before its question
        button(page, "Approve").click()
        assert "Error" not in result.result() and list(project.objects()) == ["well"]
        expect(page.locator("main .badge").first).to_have_text("done")
        expect_picture(page)

        assert project.opened_links() == [ticket]  # the page was open, so no second one was started
        assert page.request.get(ticket).status == 403
        port, secret = page.url.split(":")[2].split("/")[:2]
        files = b"".join(file.read_bytes() for file in project.folder.rglob("*") if file.is_file())
        assert secret.encode() not in files and ticket.encode() not in files
        assert "Waiting for the user's answer" in model.heard
        assert not any(word in "".join(model.heard) for word in (secret, f":{port}", "hybrid review"))
    assert [run["status"] for run in project.log()] == ["done", "done", "refused", "done"]
    expect(page.locator("#connection")).to_contain_text("Hybrid has stopped")


def test_ask_works_with_no_history_and_by_keyboard(project, page):
    project.use_own_tools()
    with project.serving("--ask", "send", "--no-history") as model:
        result = model.start('send("one")\nsend("two")')
        page.goto(*eventually(project.opened_links))
        expect(page.locator(".asked")).to_contain_text("one")
        expect(button(page, "Approve")).to_be_enabled()
        page.keyboard.press("a")
        expect(page.locator(".script .marked")).to_have_text('send("two")')
        page.keyboard.type("rask later\n")
        assert "ask later" in result.result() and project.sent() == ["one"]

        result = model.start('for n in "345": send(n)')
        button(page, "Approve all its calls in this script").click()
        assert "Error" not in result.result() and project.sent() == ["one", "3", "4", "5"]
    assert not project.store.database.path.exists()


def test_hybrid_review_answers_another_process_and_sees_a_question_withdrawn(project, page):
    with project.reviewing() as link, project.serving("--review") as model:
        page.goto(link)
        expect(page.get_by_text("Nothing to show yet")).to_be_visible()
        result = model.start(BUILD)
        expect_picture(page)
        result.cancel()
        expect(page.locator(".decision")).to_contain_text("withdrawn")
        result = model.start(WELL)
        page.locator(".item.waiting").click()
        button(page, "Approve").click()
        assert "cancelled before the user had answered" in result.result()
        assert list(project.objects()) == ["well"]
    assert project.opened_links() == []


@pytest.mark.parametrize("own_page", [True, False])
def test_the_question_of_a_killed_server_is_withdrawn(project, page, own_page):
    with contextlib.ExitStack() as stack:
        if not own_page:
            page.goto(stack.enter_context(project.reviewing()))
            expect(page.locator("#connection")).to_have_text("Live")
        stack.enter_context(project.serving("--review")).start(WELL)
        if own_page:
            page.goto(*eventually(project.opened_links))
        expect(button(page, "Approve")).to_be_enabled()
        (server,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())
        server.kill()
        expect(page.locator(".decision")).to_contain_text(re.compile("withdrawn.*Hybrid.*stopped"))
        expect(button(page, "Approve")).to_be_hidden()
        expect(page.locator(".item.waiting")).to_have_count(0)


def test_build_edit_and_revert_across_three_restarts(project, page):
    for code in (BUILD, MOVE.format("tree")):
        with project.serving() as model:
            model.run(code)
    with project.reviewing() as link, project.serving() as model:
        model.run(MOVE.format("barn"))
        page.goto(f"{link}#run-1")
        button(page, "Revert").click()
        button(page.get_by_role("dialog"), "Revert").click()
        expect(page.get_by_role("alert")).to_contain_text(re.compile("tree.* by run 3, run 2"))
        page.keyboard.press("Escape")

        page.keyboard.press("k")
        expect(page.get_by_role("heading", name="Move the tree")).to_be_visible()
        page.keyboard.type("u\n")
        expect(page.get_by_text("This took back the changes of run 2")).to_be_visible()
        expect_picture(page)
        model.run(WELL)
        titles = [
            "Dig a well",
            "Revert run 2, Move the tree",
            "Move the barn",
            "Move the tree",
            "Build a farm",
        ]
        expect(page.locator(".item .title")).to_have_text(titles)
        expect(page.locator(".item.reverted")).to_contain_text("Move the tree")
    assert project.objects() == {"barn": [0, 0, 5], "tree": [9, 0, 0], "well": [-9, 0, 0]}
    assert [run["title"] for run in project.log()] == titles and project.log()[0]["client"] == "desktop-app"


def test_markup_stays_text_and_a_run_can_be_found_compared_and_saved(project, page):
    project.run(f'# {MARKUP}\ngap = 3\nprint(place_object("cube", [gap, 0, 0], name="{MARKUP}"), "\u202e")')
    project.run(f'raise Exception("{MARKUP}")')
    with project.reviewing() as link:
        page.goto(link)
        expect(page.locator(".notice.error")).to_contain_text(MARKUP)
        page.keyboard.type("/place_object")
        expect(page.locator(".item")).to_have_count(1)
        page.keyboard.press("ArrowDown")
        page.locator(".calls summary").click()
        for part in ("h1", ".item", ".changes", ".script", ".result", ".calls dl"):
            expect(page.locator(part)).to_contain_text(MARKUP)
        expect(page.locator(".script")).to_contain_text("\\u202e")
        assert page.locator("img[src=x], b:text-is('bold')").count() == 0

        expect_picture(page)
        page.keyboard.press("p")
        page.keyboard.press("Home")
        expect(page.locator("#enlarged .after")).to_have_css("clip-path", "inset(0px 0px 0px 0%)")
        page.keyboard.press("Escape")

        page.keyboard.type("sa cube\n")
        expect(page.locator("#parameters li")).to_have_text("gap: number = 3")
        expect(page.get_by_role("alert")).to_contain_text("a cube")
        page.get_by_label("Name").fill("a_cube")
        button(page, "Save").click()
        expect(page.locator("#toast")).to_contain_text("a_cube.py")
    assert project.run("a_cube(gap=2.5)").exit_code == 0
