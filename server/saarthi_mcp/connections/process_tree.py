"""Owns a server's process and all its descendants."""

import asyncio
import os
import re
import secrets
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from saarthi_mcp.connections import reaper
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.loop_local import loop_local

_TERMINATE_SECONDS = 1.0
_POLL_SECONDS = 0.01
# The shell collects what Saarthi tells it until the pipe closes, which it does however Saarthi ends. Only then does it
# start reaper.py. A shell waits in a twentieth of the memory that Python would.
_WAIT_THEN_REAP = 'while read -r line; do told="$told;$line"; done; echo "$told" | "$0" -P "$1"'


def escape_for_batch_file(word: str) -> str:
    """For callers that start a .cmd file with `subprocess` themselves. Saarthi uses `batch_files`, which refuses less.

    cmd.exe reads the line once, and the file's `%*` again, so a special character is escaped twice.
    """
    if not re.search(r'[&|<>^%"\r\n]', word):
        return word
    if not re.search(r'[\s"]', word):
        return re.sub(r"[&|<>^%]", r"^^^\g<0>", word)
    if re.search(r"%.*%|[\r\n]", word) or ('"' in word and (word.count('"') % 2 or re.search(r"[&|<>^]", word))):
        message = "An argument would be read as a command by the .cmd launcher. Name the real program, such as node."
        raise Failure("command", message)
    return word


if sys.platform == "win32":
    import ctypes

    import win32api
    import win32con
    import win32job

    class ProcessTree:
        """A Job Object: Windows ends its members when the last handle to it closes, even if Saarthi is killed."""

        def __init__(self) -> None:
            self.environment: dict[str, str] = {}
            # Suspended until it is in the job, so that no child can start outside it.
            self.options: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | win32con.CREATE_SUSPENDED}
            self._job: Any = win32job.CreateJobObject(None, "")
            limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)

        def adopt(self, pid: int) -> None:
            process: Any = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, pid)
            win32job.AssignProcessToJobObject(self._job, process)
            ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(int(process)))
            process.Close()

        async def end(self) -> None:
            # Closing the job would end its members too, but a replacement could start before they have gone.
            win32job.TerminateJobObject(self._job, 1)
            try:
                await _wait_while(self._has_members)
            finally:
                self._job.Close()

        def _has_members(self) -> bool:
            counts = win32job.QueryInformationJobObject(self._job, win32job.JobObjectBasicAccountingInformation)
            return counts["ActiveProcesses"] > 0

else:

    class ProcessTree:
        """A process group, a tag for descendants that leave it, and a reaper in case Saarthi is killed."""

        def __init__(self) -> None:
            self._tag = secrets.token_hex(8)
            self._group = 0
            self.environment = {reaper.TAG_VARIABLE: self._tag}
            self.options: dict[str, Any] = {"start_new_session": True}
            _tell_reaper(f"{self._tag} 0")

        def adopt(self, pid: int) -> None:
            self._group = pid
            _tell_reaper(f"{self._tag} {pid}")

        async def end(self) -> None:
            if self._group and reaper.signal_group(self._group, signal.SIGTERM):
                await _wait_while(lambda: reaper.signal_group(self._group, 0))
                reaper.signal_group(self._group, signal.SIGKILL)
            await _sweeper().sweep(self._tag)
            _tell_reaper(self._tag)


async def _wait_while(is_running: Callable[[], bool]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_TERMINATE_SECONDS):
            while is_running():
                await asyncio.sleep(_POLL_SECONDS)


class _Sweeper:
    """Kills descendants by their tag. Servers that stop together share one pass over the process table."""

    def __init__(self) -> None:
        self._waiting_tags: set[str] = set()
        self._one_at_a_time = asyncio.Lock()

    async def sweep(self, tag: str) -> None:
        self._waiting_tags.add(tag)
        async with self._one_at_a_time:
            if tag in self._waiting_tags:
                tags, self._waiting_tags = self._waiting_tags, set()
                await asyncio.to_thread(reaper.kill_tagged, tags)


_sweeper = loop_local(_Sweeper)


@cache
def _reaper() -> subprocess.Popen[bytes]:
    # Untagged and in its own session, so that whatever ends Saarthi does not end it too.
    return subprocess.Popen(
        ["/bin/sh", "-c", _WAIT_THEN_REAP, sys.executable, reaper.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name != reaper.TAG_VARIABLE},
        cwd="/",
        bufsize=0,
        start_new_session=True,
    )


def _tell_reaper(line: str) -> None:
    pipe = _reaper().stdin
    assert pipe
    try:
        pipe.write(f"{line}\n".encode())
    except BrokenPipeError:
        _reaper.cache_clear()
