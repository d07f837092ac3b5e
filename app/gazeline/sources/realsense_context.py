"""The one context of the RealSense SDK, on a thread of its own.

On Windows the first context starts COM on its thread, and the last one ends COM on its thread, even where the start
was refused. On the window's thread that would end Qt's dialogs, clipboard and drops.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue

import pyrealsense2 as rs

_starting = threading.Lock()


def with_context[Result](job: Callable[[rs.context], Result]) -> Result:
    """Run the job on the context's thread, and wait for it."""
    result: Future[Result] = Future()
    with _starting:
        _jobs().put((job, result))
    return result.result()


@cache
def _jobs() -> SimpleQueue:
    jobs: SimpleQueue = SimpleQueue()
    threading.Thread(target=_serve, args=[jobs], name="realsense-context", daemon=True).start()
    return jobs


def _serve(jobs: SimpleQueue) -> None:
    context = cache(lambda: rs.context())
    while True:
        job, result = jobs.get()
        try:
            result.set_result(job(context()))
        except Exception as error:
            result.set_exception(error)
        del job, result  # or a pipeline would be kept until the next job
