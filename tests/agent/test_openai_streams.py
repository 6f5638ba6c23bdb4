"""The streams of servers that are only nearly compatible."""

import pytest

from hybrid.agent.providers.openai_chat import Draft


def reply_to(*pieces):
    draft = Draft(print)
    for piece in pieces:
        draft.add({"choices": [{"delta": {"tool_calls": [piece]}}]})
    draft.add({"choices": [{"finish_reason": "stop"}]})
    return draft.reply()


def call(name, arguments, **marks):
    return {"function": {"name": name, "arguments": arguments}, **marks}


@pytest.mark.parametrize(
    "pieces",
    [
        [call("a", '{"n": 1}', id="1", index=0), call("b", "", id="2", index=0)],
        [call("a", '{"n": 1}', id="1"), call("b", "{}", id="2")],
        [call("a", {"n": 1}, index=0), call("b", None, index=1)],
        [call("a", '{"n": 1}', id="same", index=0), call("b", "{}", id="same", index=1)],
        [
            call("a", '{"n"', id="1", index=0),
            call("b", "{}", id="2", index=1),
            call("a", ": 1}", id="1", index=0),
        ],
        [call("a", '{"n": 1}', id=""), call("b", "{}", id="")],
    ],
)
def test_calls_are_told_apart(pieces):
    calls = reply_to(*pieces).calls
    assert [(c.name, c.arguments) for c in calls] == [("a", {"n": 1}), ("b", {})]
    assert len({c.id for c in calls if c.id}) == 2


def test_a_thought_signature_goes_back():
    reply = reply_to(call("a", "{}", id="1", extra_content={"google": {"thought_signature": "s"}}))
    assert reply.native["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "s"}}


@pytest.mark.parametrize(
    "pieces", [["{}", '{"n": ', "{}", "}"], ["{}", "", '{"n": {}}'], ['{"n": {}}', "{}"], [" ", '{"n": {}}']]
)
def test_empty_braces_beside_the_real_arguments_are_a_placeholder(pieces):
    first, *later = pieces
    reply = reply_to(call("a", first, id="1", index=0), *(call(None, piece, index=0) for piece in later))
    assert [(c.name, c.arguments) for c in reply.calls] == [("a", {"n": {}})]


def said(*deltas, finish="stop"):
    shown = []
    draft = Draft(shown.append)
    for delta in deltas:
        draft.add({"choices": [{"delta": delta}]})
    draft.add({"choices": [{"finish_reason": finish}]})
    return draft.reply(), "".join(shown)


def test_of_content_in_parts_only_the_text_is_shown():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    reply, shown = said(
        {"content": [thought]}, {"content": [{"type": "text", "text": "Do"}]}, {"content": "ne"}
    )
    assert reply.text == shown == "Done"


def test_reasoning_details_go_back_unchanged():
    details = [
        {"type": "reasoning.text", "text": "Hm", "index": 0},
        {"type": "reasoning.encrypted", "data": "x"},
    ]
    reply, _ = said({"reasoning_details": details[:1]}, {"reasoning_details": details[1:], "content": "Done"})
    assert reply.native["reasoning_details"] == details


@pytest.mark.parametrize(
    ("finish", "ending"),
    [("eos", "complete"), ("STOP", "complete"), ("max_tokens", "cut_off"), ("?", "unknown")],
)
def test_other_servers_words_for_an_ending(finish, ending):
    assert said({"content": "Done"}, finish=finish)[0].ending == ending
