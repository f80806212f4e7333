"""The inbox at a terminal."""

import asyncio
import os
from dataclasses import replace
from datetime import datetime
from typing import cast

from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import ask, discard_typing, elicit, indented, interactive, table, warn
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.asking.answering import current_view
from saarthi_mcp.host.asking.listening import Listening
from saarthi_mcp.host.asking.prompts import Choice, answer_for, arguments_text, choices
from saarthi_mcp.host.asking.views import ElicitResult, Question, QuestionList
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.inbox import LOOK_SECONDS
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest

_KEYS: dict[str, Choice] = {"y": "once", "n": "refuse", "s": "session", "p": "project", "a": "forever", "f": "folder"}
_SPELT_OUT = {"yes": "y", "no": "n", "session": "s", "project": "p", "always": "a", "folder": "f", "later": "l"}
# Some agents give their shell a terminal. They mark it with these.
_AGENT_MARKS = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "OPENCODE")


async def approve(run: Invocation) -> bool:
    if run.options.list:
        run.report(await run.request("listQuestions"), _lines)
        return True
    if run.options.json:
        raise UsageError("--json goes with --list.")
    _require_person()
    run.host.user = replace(run.host.user, tell=warn)
    terminal = _Terminal(run.host)
    listening = Listening(run.host, terminal.put, is_window=False)
    task = asyncio.create_task(listening.run(lambda: warn("Waiting for agents' questions. Ctrl+C ends this.")))
    try:
        await asyncio.wait([task, terminal.input_ended], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else True
    finally:
        task.cancel()


def _require_person() -> None:
    mark = next(filter(os.environ.get, _AGENT_MARKS), None)
    if mark or not interactive():
        cause = f"this shell belongs to an agent ({mark} is set)" if mark else "this is not a terminal"
        message = (
            f"Only a person can answer, and {cause}. The user must run saarthi-mcp approve in a terminal of their own. "
            "To see what waits, add --list."
        )
        raise SaarthiError("denied", message)


def _lines(result: QuestionList) -> list[str]:
    rows = [
        (
            f"{datetime.fromisoformat(each['time']).astimezone():%H:%M}",
            each["agent"],
            each["server"],
            each["approval"]["tool"] if "approval" in each else "(the server asks)",
            "waiting" if each["awaited"] else "stopped waiting",
            each["project"],
        )
        for each in result["questions"]
    ]
    return table([("TIME", "AGENT", "SERVER", "TOOL", "STATE", "PROJECT"), *rows]) if rows else ["No question waits."]


class _Terminal:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.input_ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._one_at_a_time = asyncio.Lock()

    async def put(self, question: Question) -> ApprovalAnswer | ElicitResult | None:
        async with self._one_at_a_time:
            # The last answer may cover this question too, which is then withdrawn before it is shown.
            await asyncio.sleep(2 * LOOK_SECONDS)
            discard_typing()
            try:
                current = current_view(self._host, question["id"])
                return await self._put(current) if current else None
            except asyncio.CancelledError:
                warn("\nThat question needs no answer here any more.")
                raise

    async def _put(self, question: Question) -> ApprovalAnswer | ElicitResult | None:
        warn(f"\n{question['agent']}, in {question['project']}")
        if "elicitation" in question:
            answer = await elicit(question["server"], question["elicitation"]["request"])
            if answer["action"] != "cancel":
                return cast(ElicitResult, answer)
            warn("It is not answered here.")
            return None
        assert "approval" in question
        choice = await self._choose(question["approval"])
        if choice is None:
            warn("It stays in the inbox. Start this command again to get back to it.")
            return None
        reason = await ask("Reason, which the agent reads (optional):") if choice == "refuse" else None
        return answer_for(choice, reason)

    async def _choose(self, request: ApprovalRequest) -> Choice | None:
        labels = choices(request)
        keys: dict[str, Choice] = {key: choice for key, choice in _KEYS.items() if choice in labels}
        warn(f'wants to call "{request["tool"]}" of "{request["server"]}". You are asked because {request["reason"]}.')
        for text in filter(None, [request.get("change"), arguments_text(request["arguments"])]):
            warn(indented(text))
        warn("\n".join([*(f"  {key}  {labels[choice]}" for key, choice in keys.items()), "  l  Later"]))
        for note in filter(None, [request.get("autoNotice"), request.get("caution")]):
            warn(note)
        while (typed := await ask(f"Allow {request['tool']}? [{'/'.join(keys)}/l]")) is not None:
            key = _SPELT_OUT.get(typed.lower(), typed.lower())
            if key in keys or key == "l":
                return _KEYS.get(key)
        self.input_ended.set_result(None)
        return None
