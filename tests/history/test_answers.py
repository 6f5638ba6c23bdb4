"""An answer on the page is deliberate, and belongs to the question that the person read."""

import contextlib
import json

import pytest
from playwright.sync_api import expect

from hybrid.dispatch.questions import Answer
from hybrid.history.inbox import Inbox
from hybrid.history.records import Details, Entry
from hybrid.workspace.runs import serve_page
from tests.history.conftest import button
from tests.world import WAIT


@pytest.fixture
def two(page):
    """The futures of two questions. The first is in view, and ready for its answer."""
    inbox = Inbox(None)
    bodies = [Entry(language="python", title=title).to_dict() | vars(Details()) for title in ("One", "Two")]
    answers = [inbox.ask(json.dumps(body), None) for body in bodies]
    with contextlib.closing(serve_page(None, inbox, None)) as server:
        page.goto(server.link)
        expect(button(page, "Approve")).to_be_enabled()
        yield answers
    for answer in answers:
        answer.cancel()


def expect_second_to_wait(page, second):
    page.locator(".item.waiting", has_text="Two").click()
    page.get_by_label("Your reason").fill("on purpose")
    button(page, "Refuse").click()
    assert second.result(WAIT) == Answer(False, reason="on purpose")


def test_typing_on_while_a_question_is_withdrawn_answers_no_other(page, two):
    page.keyboard.type("rtoo ")
    two[0].cancel()
    expect(page.locator(".decision")).to_contain_text("withdrawn")
    page.keyboard.type("tall a wall\n", delay=100)
    expect(page.get_by_label("Your reason")).to_have_value("too tall a wall")
    expect(page.locator("h1")).to_have_text("One")
    expect_second_to_wait(page, two[1])


def test_a_double_click_refuses_only_one(page, two):
    box = button(page, "Refuse").bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(page.locator("h1")).to_have_text("Two")
    expect(button(page, "Refuse")).to_be_enabled()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert two[0].result(WAIT) == Answer(False)
    expect_second_to_wait(page, two[1])


def test_a_word_that_misses_the_box_does_not_approve(page, two):
    page.keyboard.type("a bad idea")
    page.wait_for_timeout(600)  # for an answer that must not come
    assert not two[0].done()
    page.keyboard.press("a")
    assert two[0].result(WAIT) == Answer(True) and not two[1].done()


def test_a_half_typed_reason_stays_with_its_own_question(page, two):
    page.keyboard.type("rtoo tall")
    for title, draft in (("Two", ""), ("One", "too tall")):
        page.locator(".item.waiting", has_text=title).click()
        expect(page.locator("h1")).to_have_text(title)
        expect(page.get_by_label("Your reason")).to_have_value(draft)
