"""An answer on the page is deliberate, and belongs to the question that the person read."""

import pytest
from playwright.sync_api import expect

from hybrid.dispatch.questions import Answer
from tests.history.conftest import button
from tests.world import WAIT


@pytest.fixture
def two(page, desk):
    """Two scripts that wait. The first is in view, and ready for its answer."""
    scripts = [desk.ask(title) for title in ("One", "Two")]
    page.goto(desk.link)
    expect(button(page, "Approve")).to_be_enabled()
    return scripts


def expect_second_to_wait(page, second):
    page.locator(".item.waiting", has_text="Two").click()
    page.get_by_label("Your reason").fill("on purpose")
    button(page, "Refuse").click()
    assert second.answer.result(WAIT) == Answer(False, reason="on purpose")


def test_typing_on_while_a_question_is_withdrawn_answers_no_other(page, two):
    page.keyboard.type("rtoo ")
    two[0].run.abort("The editor has gone.")
    expect(page.locator(".decision")).to_contain_text("withdrawn. The editor has gone.")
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
    assert two[0].answer.result(WAIT) == Answer(False)
    expect_second_to_wait(page, two[1])


def test_a_word_that_misses_the_box_does_not_approve(page, two):
    page.keyboard.type("a bad idea")
    page.wait_for_timeout(600)  # for an answer that must not come
    assert not two[0].answer.done()
    page.keyboard.press("a")
    assert two[0].answer.result(WAIT) == Answer(True) and not two[1].answer.done()


def test_a_half_typed_reason_stays_with_its_own_question(page, two):
    page.keyboard.type("rtoo tall")
    for title, draft in (("Two", ""), ("One", "too tall")):
        page.locator(".item.waiting", has_text=title).click()
        expect(page.locator("h1")).to_have_text(title)
        expect(page.get_by_label("Your reason")).to_have_value(draft)


def test_a_question_that_follows_an_answer_opens_and_is_not_answered_by_the_same_keys(page, desk):
    first = desk.ask("One")
    page.goto(desk.link)
    button(page, "Approve").click()
    expect(page.locator("main .badge").first).to_have_text("done")
    second = desk.ask("Two")
    expect(page.locator(".decision")).to_be_visible()
    page.keyboard.type("aaaaaa", delay=200)
    assert first.answer.result(WAIT).allowed and not second.answer.done()


def test_a_question_that_was_answered_elsewhere_says_so(page, two):
    two[0].answer.set_result(Answer(False))
    expect(page.locator(".decision")).to_contain_text("refused in a terminal or on another page")
    expect(button(page, "Approve")).to_be_hidden()
    page.keyboard.press("n")
    expect(page.locator("h1")).to_have_text("Two")
