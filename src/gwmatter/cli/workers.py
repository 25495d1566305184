"""A sweep's processes on this machine. Each stands alone, where a pool dies with any one."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from gwmatter.cli.output import complain
from gwmatter.cores import WORKER, die_with

# Its name, and a function that says whether it succeeded.
Job = tuple[str, Callable[[], bool]]
_SECONDS_TO_STOP = 5


class Workers:
    def __init__(self, count: int, modules: list[str]) -> None:
        """``modules`` are any that the jobs will need beside the pipeline."""
        self.failures, self._count = 0, count
        self._waiting: deque[Job] = deque()
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, str] = {}
        self._places: dict[Connection, str] = {}
        # The server loads the libraries while this process opens the store and composes the jobs.
        forkserver.set_forkserver_preload(["gwmatter.cli.preload", *modules])
        forkserver.ensure_running()

    def add(self, job: Job) -> None:
        for number in range(len(self._processes), self._count):
            self._start(f"{number}/{self._count}")
        self._waiting.append(job)
        self._deal(timeout=0)

    def finish(self) -> None:
        while self._waiting or self._busy:
            self._deal(timeout=None)

    def stop(self) -> None:
        """An idle worker leaves when its pipe closes, and a busy one marks its run as killed."""
        for pipe, process in self._processes.items():
            pipe.close()
            if pipe in self._busy:
                process.terminate()
        for pipe in self._busy:
            self._processes[pipe].join(_SECONDS_TO_STOP)
            self._processes[pipe].kill()

    def _start(self, place: str) -> None:
        context = multiprocessing.get_context("forkserver")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=[theirs, os.environ | {WORKER: place}])
        process.start()
        self._processes[ours], self._places[ours] = process, place
        theirs.close()

    def _deal(self, timeout: float | None) -> None:
        for pipe in cast(list[Connection], wait(self._busy, timeout) if self._busy else []):
            name = self._busy.pop(pipe)
            try:
                self.failures += not pipe.recv()
            except (EOFError, ConnectionError):
                complain(f"KILLED {name}: its worker was killed, perhaps for lack of memory")
                self.failures += 1
                self._processes.pop(pipe).join()
                self._start(self._places.pop(pipe))
        for pipe in [pipe for pipe in self._processes if pipe not in self._busy]:
            if self._waiting:
                self._busy[pipe], job = self._waiting.popleft()
                # The next look at this pipe tells if its worker is dead.
                with suppress(ConnectionError):
                    pipe.send(job)


def _serve(pipe: Connection, environment: dict[str, str]) -> None:
    os.environ.update(environment)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        die_with(cast(BaseProcess, multiprocessing.parent_process()).is_alive)
        while True:
            pipe.send(pipe.recv()())
