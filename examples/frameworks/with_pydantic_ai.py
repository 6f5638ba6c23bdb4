"""A pydantic-ai agent that edits a scene through Hybrid. Each argument is one message of a conversation.

    pip install ".[pydantic-ai,openai]"
    python examples/frameworks/with_pydantic_ai.py "Build a hamlet" "Now show it to me"

It needs OPENAI_API_KEY, and saves scene.glb.
"""

import asyncio
import sys

from pydantic_ai import Agent, Tool

from hybrid import Editor, Executor
from hybrid.frameworks.pydantic_ai import HybridToolset, add_tool


def house_budget(village: str) -> int:
    """How many houses the design allows in a village."""
    return {"hamlet": 3}.get(village, 12)


async def main(messages: list[str]) -> None:
    editor = Editor()
    add_tool(editor.registry, Tool(house_budget), effect="read")
    with Executor(editor.registry) as executor:
        agent = Agent(
            "openai:gpt-6.1-sol", model_settings={"openai_store": False}, toolsets=[HybridToolset(executor)]
        )
        history = None
        for message in messages:
            async with agent.run_stream(message, message_history=history) as result:
                print(await result.get_output())
            history = result.all_messages()
    editor.save("scene.glb")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
