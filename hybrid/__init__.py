"""Hybrid lets an agent call its tools from one Python or C# script.

The names below are the public interface. Each is imported on first use, so `import hybrid` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hybrid.agent.agent import Agent as Agent
    from hybrid.agent.transcript import AgentResult as AgentResult
    from hybrid.bench.task import Scenario as Scenario
    from hybrid.bench.task import Task as Task
    from hybrid.catalog.context import RunContext as RunContext
    from hybrid.catalog.errors import PartlyDoneError as PartlyDoneError
    from hybrid.catalog.errors import ToolError as ToolError
    from hybrid.catalog.image import Image as Image
    from hybrid.catalog.registry import Registry as Registry
    from hybrid.catalog.source import Source as Source
    from hybrid.catalog.source import Transaction as Transaction
    from hybrid.catalog.tool import Tool as Tool
    from hybrid.catalog.verdict import Verdict as Verdict
    from hybrid.changes.changeset import Change as Change
    from hybrid.changes.changeset import Changes as Changes
    from hybrid.changes.files import FileChange as FileChange
    from hybrid.dispatch.journal import Call as Call
    from hybrid.dispatch.limits import Limits as Limits
    from hybrid.dispatch.listener import Listener as Listener
    from hybrid.dispatch.result import Failure as Failure
    from hybrid.dispatch.result import RunResult as RunResult
    from hybrid.editor import Editor as Editor
    from hybrid.editor import SceneError as SceneError
    from hybrid.executor import Executor as Executor
    from hybrid.history.recorder import History as History
    from hybrid.history.records import HistoryError as HistoryError
    from hybrid.present.toolkit import Toolkit as Toolkit
    from hybrid.sources.attach.editor import AttachedEditor as AttachedEditor
    from hybrid.sources.mcp.servers import McpServers as McpServers
    from hybrid.sources.saved.folder import SavedScripts as SavedScripts

_HOMES = {
    "Agent": "agent.agent",
    "AgentResult": "agent.transcript",
    "AttachedEditor": "sources.attach.editor",
    "Call": "dispatch.journal",
    "Change": "changes.changeset",
    "FileChange": "changes.files",
    "Verdict": "catalog.verdict",
    "Changes": "changes.changeset",
    "Editor": "editor",
    "Executor": "executor",
    "Failure": "dispatch.result",
    "History": "history.recorder",
    "HistoryError": "history.records",
    "Image": "catalog.image",
    "Limits": "dispatch.limits",
    "Listener": "dispatch.listener",
    "McpServers": "sources.mcp.servers",
    "PartlyDoneError": "catalog.errors",
    "Registry": "catalog.registry",
    "RunContext": "catalog.context",
    "RunResult": "dispatch.result",
    "SavedScripts": "sources.saved.folder",
    "Scenario": "bench.task",
    "SceneError": "editor",
    "Source": "catalog.source",
    "Task": "bench.task",
    "Tool": "catalog.tool",
    "ToolError": "catalog.errors",
    "Toolkit": "present.toolkit",
    "Transaction": "catalog.source",
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt import
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'hybrid' has no attribute {name!r}")
        return getattr(import_module(f"hybrid.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
