"""A second process for the PDF, so that WeasyPrint is imported on another core while the figures are computed.

Only the `reportgen` program starts one. A notebook or a script makes its PDF in its own process, to the same bytes.
"""

import gc
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from reportgen.errors import InputError
from reportgen.writers.pdf import has_pango

T = TypeVar("T")
_line: ContextVar[Any] = ContextVar("line", default=None)


@contextmanager
def second_process() -> Iterator[None]:
    """Enter it before any thread is started, since it may fork."""
    ours, theirs = multiprocessing.Pipe()
    worker = multiprocessing.Process(target=_serve, args=(theirs, ours, gc.get_threshold()))
    worker.start()
    theirs.close()
    token = _line.set(ours)
    try:
        yield
    finally:
        _line.reset(token)
        worker.kill()
        worker.join()
        ours.close()


def started(job: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    """A function that waits for the job's result. Call it before starting another."""
    if (line := _line.get()) is None:
        return partial(job, *arguments)
    with _answering():
        line.send((job, arguments))

    def result() -> T:
        with _answering():
            answer = line.recv()
        if isinstance(answer, InputError):
            raise answer
        return answer

    return result


@contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise RuntimeError("The process that makes the PDF crashed or was killed.") from None


def _serve(line: Any, parents_end: Any, thresholds: tuple[int, ...]) -> None:
    gc.set_threshold(*thresholds)
    # The parent answers Ctrl-C. If it is killed, the line closes and this process ends too.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parents_end.close()
    has_pango()
    with suppress(EOFError, ConnectionError):
        while True:
            job, arguments = line.recv()
            try:
                line.send(job(*arguments))
            except InputError as error:
                line.send(error)
