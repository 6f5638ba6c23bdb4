"""The ways in which a run ends that are not the script's own doing."""


class HostError(Exception):
    """What runs the script, or holds its transaction, is at fault rather than the script."""


class Stopped(BaseException):
    """Unwinds a script whose run was stopped. The reason is kept on the run, out of the script's reach.

    Raised by a tool's handler, it means that the call was never made.
    """


class StoppedWaiting(Stopped):
    """The run was stopped during a wait for an answer, so nobody knows what became of the call."""
