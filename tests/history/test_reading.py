"""What the page shows of a change set, and how a reader moves about it."""

import io

from PIL import Image as Pillow
from playwright.sync_api import expect

from hybrid import Changes, Image
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Change
from hybrid.changes.files import FileChange
from tests.history.conftest import button
from tests.world import WAIT

LEVEL, MENU = "res://level.tscn", "res://menu.tscn"
MARKUP = "<img src=x onerror=alert(1)>"
SCRIPT = "".join(f"var speed_{n} = {n}\n" for n in range(300))
CHANGES = Changes(
    entries=[
        Change(
            "changed", "Coin1", "Area3D", {"position": ([0, 1, 0], [4, 1, 0]), "speed": (None, 2.5)}, LEVEL
        ),
        Change("added", MARKUP, "Label", {"text": (None, MARKUP)}, MENU),
        Change(
            "changed", "physics/3d/default_gravity", "setting", {"value": (9.8, 20)}, "res://project.godot"
        ),
    ],
    files=[
        FileChange(LEVEL, b"old text\n", b"new text\n"),
        FileChange(
            "res://player.gd", SCRIPT.encode(), SCRIPT.replace("= 150", f'= "{MARKUP}"').encode(), True
        ),
        FileChange("res://icon.png", b"\0", None),
    ],
    problems=["res://player.gd:151: too fast"],
)


def picture(width, kind):
    frames = [Pillow.new("RGB", (width, 100), colour) for colour in ("red", "blue")]
    frames[0].save(data := io.BytesIO(), kind, save_all=kind == "webp", append_images=frames[1:])
    return Image(data.getvalue(), f"image/{kind}")


def expect_everything(page):
    contents = ["1 new problem", "2 scenes", "2 files", "1 setting", "1 test passed"]
    expect(page.locator(".contents button")).to_have_text(contents)
    level, menu, settings = (page.locator(".changes").nth(place) for place in range(3))
    expect(level.locator("h2")).to_contain_text(LEVEL)
    expect(level.locator("dd")).to_have_text(["[0, 1, 0]→[4, 1, 0]", "default→2.5"])
    expect(menu.locator("ins")).to_have_text(MARKUP)
    expect(settings.locator("dd")).to_have_text("9.8→20")
    for part, width in ((level, 320), (menu, 330), (page.locator(".verdicts"), 160)):
        expect(part.locator("img")).to_have_js_property("naturalWidth", width)
    expect(page.locator(".others h2")).to_contain_text("res://b.tscn")
    script = page.locator(".file", has_text="player.gd")
    expect(script.locator("li")).to_have_count(8)
    expect(script.locator("li.removed")).to_have_text("151−var speed_150 = 150")
    expect(script.locator("li.added .string.differs")).to_contain_text([MARKUP])
    expect(page.locator(".file", has_text="icon.png")).to_contain_text("Binary file removed")
    expect(page.locator(".problems")).to_contain_text("too fast")
    level.get_by_text("The text of").click()
    expect(level.locator(".diff code")).to_have_text(["old text", "new text"])
    assert page.locator("img[src=x]").count() == 0


def test_one_question_shows_everything_and_so_does_its_run(page, desk):
    pictures = {LEVEL: picture(320, "png"), MENU: picture(330, "png"), "res://b.tscn": picture(9, "png")}
    verdicts = [Verdict("test_jump", True, "It landed.", picture(160, "webp"))]
    script = desk.ask("", CHANGES, pictures=pictures, verdicts=verdicts)
    page.goto(desk.link)
    expect_everything(page)
    for words in (
        f"{LEVEL}:",
        "[0, 1, 0] -> [4, 1, 0]",
        "-var speed_150 = 150",
        "too fast",
        "test_jump passed",
    ):
        assert words in script.question.text
    assert "speed_1 " not in script.question.text
    button(page, "Approve").click()
    expect(page.locator("main .badge").first).to_have_text("done")
    expect_everything(page)


def test_a_question_about_a_call_shows_what_has_changed_so_far(page, desk):
    script = desk.ask("Tell", CHANGES, code='change()\nsend("done")')
    page.goto(desk.link)
    expect(page.locator(".asked")).to_contain_text("send")
    expect(page.locator(".changes").first).to_contain_text("Coin1")
    assert script.question.text.startswith('Allow the call send(text="done")?\nSo far')
    assert "Coin1" in script.question.text


def test_a_secret_in_a_diff_is_not_shown(page, project, monkeypatch, request):
    monkeypatch.setenv("SOME_TOKEN", "abcdef123456")
    desk = request.getfixturevalue("desk")
    script = desk.ask("Key", Changes(files=[FileChange("res://a.gd", None, b'var key = "abcdef123456"\n')]))
    page.goto(desk.link)
    expect(page.locator(".diff")).to_contain_text("${SOME_TOKEN}")
    button(page, "Approve").click()
    assert script.result.result(WAIT).ok
    expect(page.locator("main .badge").first).to_have_text("done")
    expect(page.locator(".diff")).to_contain_text("${SOME_TOKEN}")


def test_the_reader_keeps_their_place_when_runs_and_questions_arrive(page, desk):
    desk.run("First", CHANGES, code="change()\n" * 30)
    page.goto(desk.link)
    page.locator(".calls summary").first.click()
    place = page.locator("main").evaluate("view => view.scrollTop")
    desk.run("Second")
    desk.ask("Third")
    expect(page.locator("#next")).to_contain_text("1 question waiting")
    expect(page.locator(".item .title")).to_have_text(["Third", "Second", "First"])
    expect(page.locator(".calls [open]")).to_be_visible()
    assert place > 0 and page.locator("main").evaluate("view => view.scrollTop") == place
    page.keyboard.press("u")
    expect(page.get_by_role("dialog")).to_contain_text("Revert run 1?")
    expect(page.locator("#revert-subject")).to_contain_text("First")


def test_the_search_and_the_list_work_by_keyboard(page, desk):
    for number in range(1, 56):
        desk.run(f"Wall {number}" if number != 9 else "Fountain")
    page.goto(f"{desk.link}#run-6")
    expect(page.locator(".item")).to_have_count(50)
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("Wall 5")

    page.keyboard.type("/fount\n")
    expect(page.locator("h1")).to_have_text("Fountain")
    desk.run("Another fountain")
    expect(page.locator(".item")).to_have_count(2)
    expect(page.locator("h1")).to_have_text("Fountain")
    page.keyboard.press("Escape")
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator(".item")).to_have_count(56)

    page.keyboard.type("/7")
    page.keyboard.press("ArrowDown")
    expect(page.locator("h1")).to_have_text("Wall 7")
