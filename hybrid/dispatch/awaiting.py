"""Waits for a run without blocking an event loop."""

import asyncio
import contextlib
import functools
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from hybrid.dispatch.job import Job
from hybrid.dispatch.result import RunResult
from hybrid.dispatch.run import CANCELLED


async def perform_async(job: Job) -> RunResult:
    """Cancelling the task cancels the run, and takes effect once the run has rolled back."""
    job.loop = loop = asyncio.get_running_loop()
    main = job.environment.shared.main_thread
    # The loop's own pool is left free: async tools may need it, and waiting runs could fill it.
    watcher = ThreadPoolExecutor(1, "hybrid-watch")
    wake = functools.partial(loop.call_soon_threadsafe, main.pump) if main.is_current else lambda: None
    main.wakers.append(wake)
    ending = loop.run_in_executor(watcher, copy_context().run, job.perform)
    try:
        return await asyncio.shield(ending)
    except asyncio.CancelledError:
        job.run.stop(CANCELLED)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.shield(ending)
        raise
    finally:
        # If cancelled again meanwhile, the rollback may still need the main thread.
        ending.add_done_callback(lambda _: main.wakers.remove(wake))
        watcher.shutdown(wait=False)
