"""An OpenAI Agents SDK agent that edits a scene. Each argument is one message of a conversation.

    pip install ".[openai-agents]"
    python examples/frameworks/with_openai_agents.py "Build a hamlet" "Now show it to me"

It needs OPENAI_API_KEY, and saves scene.glb.
"""

import asyncio
import sys

from agents import Agent, ModelSettings, RunConfig, Runner, SQLiteSession, function_tool

from hybrid import Editor, Executor
from hybrid.frameworks.openai_agents import HybridTools, add_tool


@function_tool
def house_budget(village: str) -> int:
    """How many houses the design allows in a village."""
    return {"hamlet": 3}.get(village, 12)


async def main(messages: list[str]) -> None:
    editor = Editor()
    add_tool(editor.registry, house_budget, effect="read")
    with Executor(editor.registry) as executor:
        hybrid = HybridTools(executor)
        agent = Agent(
            "Level designer", instructions=hybrid.instructions, tools=hybrid.tools, model="gpt-6.1-sol"
        )
        session = SQLiteSession("village")
        config = RunConfig(
            group_id="village", model_settings=ModelSettings(store=False), tracing_disabled=True
        )
        for message in messages:
            result = Runner.run_streamed(agent, message, session=session, run_config=config)
            async for _ in result.stream_events():
                pass
            print(result.final_output)
    editor.save("scene.glb")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
