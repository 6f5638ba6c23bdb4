"""Hybrid as a pydantic-ai toolset, and pydantic-ai's tools as Hybrid's."""

from typing import Any, cast

import pydantic_ai
from pydantic_ai import BinaryContent, ModelRetry, RunContext, ToolDefinition, ToolFailed, ToolReturn
from pydantic_ai.messages import InstructionPart
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool
from pydantic_core import SchemaValidator, core_schema

from hybrid.catalog.errors import ToolError
from hybrid.catalog.registry import Registry
from hybrid.catalog.tool import Effect, Tool
from hybrid.executor import Executor
from hybrid.frameworks.conversations import Conversations
from hybrid.frameworks.specs import spec_of

_ANY_OBJECT = SchemaValidator(core_schema.dict_schema())
"""Hybrid checks the arguments itself, and its errors show the model the right form."""


class HybridToolset(AbstractToolset[Any]):
    """Pass it in an agent's `toolsets`. Runs that share a message history share variables and `state`.

    `mode` and `instructions` are those of `hybrid.Toolkit`.
    """

    def __init__(self, executor: Executor, mode: str = "hybrid", *, instructions: str = "") -> None:
        self._conversations = Conversations(executor, mode, instructions)

    @property
    def id(self) -> str:
        return "hybrid"

    async def get_instructions(self, ctx: RunContext[Any]) -> InstructionPart:
        return InstructionPart(self._conversations.prompt, dynamic=False)

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        return {
            tool["name"]: ToolsetTool(
                toolset=self,
                tool_def=ToolDefinition(
                    name=tool["name"],
                    description=tool["description"],
                    parameters_json_schema=tool["input_schema"],
                    strict=False,
                    sequential=True,  # a script may rely on the one before it
                ),
                max_retries=ctx.max_retries,
                args_validator=_ANY_OBJECT,
            )
            for tool in self._conversations.tools
        }

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> ToolReturn:
        result = await self._conversations.acall(ctx.conversation_id, name, tool_args)
        pictures = [BinaryContent(image.data, media_type=image.mime_type) for image in result.images]
        if not (result.ok or pictures):  # a ToolFailed can carry no picture
            raise ToolFailed(result.text)
        return ToolReturn(result.text, content=pictures or None)

    def close(self) -> None:
        """Release what the conversations hold. The executor stays open."""
        self._conversations.close()


def add_tool(
    registry: Registry, tool: pydantic_ai.Tool[Any], *, effect: Effect = "irreversible", group: str = ""
) -> Tool:
    """Let scripts call a pydantic-ai tool. Raises ValueError for one that only an agent's run can call."""
    schema = tool.function_schema
    needs = {
        "the run's context": tool.takes_ctx or tool.prepare or tool.args_validator,
        "the agent's approval": tool.requires_approval,
    }

    async def handle(arguments: dict[str, Any]) -> Any:
        try:
            value = await schema.call(schema.validator.validate_python(arguments), cast(Any, None))
        except (ModelRetry, ToolFailed) as error:
            raise ToolError(error.message) from error
        return value.return_value if isinstance(value, ToolReturn) else value

    spec = spec_of(tool.name, tool.description, schema.json_schema, None, needs)
    return registry.add_schema(
        spec | {"outputSchema": schema.return_schema or None}, handle, effect=effect, group=group
    )
