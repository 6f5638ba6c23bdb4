"""Hybrid as tools of the OpenAI Agents SDK, and that SDK's function tools as Hybrid's."""

import base64
from typing import Any

import agents
from agents import FunctionTool, ToolOutputImage, ToolOutputText
from agents.function_schema import function_schema
from agents.tool_context import ToolContext

from hybrid.catalog.registry import Registry
from hybrid.catalog.tool import Effect, Tool
from hybrid.executor import Executor
from hybrid.frameworks.conversations import Conversations
from hybrid.frameworks.specs import spec_of


class HybridTools:
    """An agent's `tools` and `instructions`. Runs with one `RunConfig.group_id` share variables and `state`.

    `mode` and `instructions` are those of `hybrid.Toolkit`.
    """

    def __init__(self, executor: Executor, mode: str = "hybrid", *, instructions: str = "") -> None:
        self._conversations = Conversations(executor, mode, instructions)
        self.instructions: str = self._conversations.prompt
        self.tools: list[agents.Tool] = [
            FunctionTool(
                tool["name"],
                tool["description"],
                tool["input_schema"],
                self._invoke,
                strict_json_schema=False,
            )
            for tool in self._conversations.tools
        ]

    def close(self) -> None:
        """Release what the conversations hold. The executor stays open."""
        self._conversations.close()

    async def _invoke(self, context: ToolContext[Any], arguments: str) -> object:
        conversation = context.run_config.group_id if context.run_config else None
        result = await self._conversations.acall(conversation, context.tool_name, arguments)
        pictures = [
            ToolOutputImage(
                image_url=f"data:{image.mime_type};base64,{base64.b64encode(image.data).decode()}"
            )
            for image in result.images
        ]
        return [ToolOutputText(text=result.text), *pictures] if pictures else result.text


def add_tool(
    registry: Registry, tool: FunctionTool, *, effect: Effect = "irreversible", group: str = ""
) -> Tool:
    """Let scripts call a `function_tool`. Raises ValueError for one that only an agent's run can call."""
    # The function itself is called: the SDK's own way in turns a failure into text that looks like a result.
    function = getattr(tool, "__wrapped__", None)
    if function is None:
        raise ValueError(f"{tool.name} was not made by function_tool. Register it with Registry.add_schema.")
    schema = function_schema(function, strict_json_schema=False)
    needs = {
        "the run's context": schema.takes_context or tool.is_enabled is not True,
        "the agent's approval": tool.needs_approval,
        "its guardrails": tool.tool_input_guardrails or tool.tool_output_guardrails,
    }

    def handle(arguments: dict[str, Any]) -> Any:
        positional, named = schema.to_call_args(schema.params_pydantic_model(**arguments))
        return function(*positional, **named)

    spec = spec_of(tool.name, tool.description, schema.params_json_schema, function, needs)
    return registry.add_schema(spec, handle, effect=effect, group=group)
