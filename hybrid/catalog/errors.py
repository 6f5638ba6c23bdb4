"""The ways a tool call fails."""


class ToolError(Exception):
    """A tool call failed. Raise it in a tool to tell the model why; scripts may catch it."""

    kind = "tool"
    """The kind of `RunResult.error` if no script catches it."""

    tool = ""
    """The name of the tool that was called."""


class ArgumentError(ToolError):
    """The call does not fit the tool's definition, so the tool was not called."""

    kind = "arguments"


class DeniedError(ToolError):
    """The owner's rules forbid the call, so the tool was not called."""

    kind = "denied"


class OutcomeUnknownError(ToolError):
    """The call was sent but never answered. It may have taken effect, and must not be sent again."""


class PartlyDoneError(ToolError):
    """The call failed, but may have done some of its work first. Raise it in place of ToolError then."""


class CallsInFlightError(Exception):
    """From a rollback that worked, while calls that were never answered may still take effect after it."""
