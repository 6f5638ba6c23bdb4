"""A LangChain agent that edits a scene through Hybrid. Each argument is one message of a conversation.

    pip install ".[langchain]" langchain-openai
    python examples/frameworks/with_langchain.py "Build a hamlet" "Now show it to me"

It needs OPENAI_API_KEY, or another PROVIDER:NAME in MODEL, and saves scene.glb.
"""

import os
import sys

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from hybrid import Editor, Executor
from hybrid.frameworks.langchain import HybridMiddleware, add_tool


@tool
def house_budget(village: str) -> int:
    """How many houses the design allows in a village."""
    return {"hamlet": 3}.get(village, 12)


def main(messages: list[str]) -> None:
    editor = Editor()
    add_tool(editor.registry, house_budget, effect="read")
    with Executor(editor.registry) as executor:
        model = init_chat_model(os.environ.get("MODEL", "openai:gpt-6.1-sol"), streaming=True)
        agent = create_agent(model, middleware=[HybridMiddleware(executor)], checkpointer=InMemorySaver())
        for message in messages:
            result = agent.invoke({"messages": [message]}, {"configurable": {"thread_id": "village"}})
            print(result["messages"][-1].text)
    editor.save("scene.glb")


if __name__ == "__main__":
    main(sys.argv[1:])
