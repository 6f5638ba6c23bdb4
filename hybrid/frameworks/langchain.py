"""Hybrid as LangChain middleware, and LangChain's tools as Hybrid's."""

import base64
import itertools
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_function

from hybrid.catalog.registry import Registry
from hybrid.catalog.tool import Effect, Tool
from hybrid.dispatch.result import RunResult
from hybrid.executor import Executor
from hybrid.frameworks.conversations import Conversations
from hybrid.frameworks.specs import spec_of

_PICTURES = "hybrid_pictures"


class HybridMiddleware(AgentMiddleware[Any, Any]):
    """Pass it in `create_agent`'s `middleware`. Runs with one `thread_id` share variables and `state`.

    `mode` and `instructions` are those of `hybrid.Toolkit`.
    """

    def __init__(self, executor: Executor, mode: str = "hybrid", *, instructions: str = "") -> None:
        super().__init__()
        self._conversations = Conversations(executor, mode, instructions)
        self.tools = [self._tool(**definition) for definition in self._conversations.tools]

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._completed(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(self._completed(request))

    def close(self) -> None:
        """Release what the conversations hold. The executor stays open."""
        self._conversations.close()

    def _tool(self, name: str, description: str, input_schema: dict[str, Any]) -> BaseTool:
        def call(**arguments: Any) -> tuple[str, object]:
            return _answer(self._conversations.call(_thread(), name, arguments))

        async def acall(**arguments: Any) -> tuple[str, object]:
            return _answer(await self._conversations.acall(_thread(), name, arguments))

        return StructuredTool(
            name=name,
            description=description,
            args_schema=input_schema,
            func=call,
            coroutine=acall,
            response_format="content_and_artifact",
            handle_tool_error=True,
        )

    def _completed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        own = request.system_message.content_blocks if request.system_message else []
        system = SystemMessage(content_blocks=[*own, {"type": "text", "text": self._conversations.prompt}])
        return request.override(system_message=system, messages=list(_with_pictures(request.messages)))


def add_tool(registry: Registry, tool: BaseTool, *, effect: Effect = "irreversible", group: str = "") -> Tool:
    """Let scripts call a LangChain tool. Raises ValueError for one that only an agent's run can call."""
    inputs = convert_to_openai_function(tool)["parameters"]
    declared = getattr(tool.args_schema, "model_fields", {})
    needs = {"arguments that the agent injects": declared.keys() - inputs.get("properties", {}).keys()}
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    returns_pair = tool.response_format != "content"
    spec = spec_of(tool.name, tool.description, inputs, None if returns_pair else function, needs)
    # Left to handle its own errors, the tool would hand the script their text as if it were a result.
    raising = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})

    async def handle(arguments: dict[str, Any]) -> Any:
        return await raising.ainvoke(arguments)

    return registry.add_schema(spec, handle, effect=effect, group=group)


def _thread() -> str | None:
    thread = ensure_config().get("configurable", {}).get("thread_id")
    return None if thread is None else str(thread)


def _answer(result: RunResult) -> tuple[str, object]:
    pictures = [
        {"type": "image", "base64": base64.b64encode(image.data).decode(), "mime_type": image.mime_type}
        for image in result.images
    ]
    if not (result.ok or pictures):  # a ToolException can carry no picture
        raise ToolException(result.text)
    return result.text, {_PICTURES: pictures} if pictures else None


def _with_pictures(messages: Sequence[AnyMessage]) -> Iterator[AnyMessage]:
    """Pictures follow the tools' results as a user's message, since some APIs take none in a result."""
    for _, group in itertools.groupby(messages, lambda message: isinstance(message, ToolMessage)):
        pictures = []
        for message in group:
            if isinstance(message, ToolMessage) and isinstance(message.artifact, dict):
                pictures += message.artifact.get(_PICTURES, [])
            yield message
        if pictures:
            yield HumanMessage(content_blocks=pictures)
