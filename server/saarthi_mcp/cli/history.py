"""Past calls."""

import json
from datetime import datetime
from pathlib import Path
from typing import get_args, get_type_hints

from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import table
from saarthi_mcp.errors import ErrorKind
from saarthi_mcp.host.views import PastCall
from saarthi_mcp.wire import Json

_ARGUMENTS_WIDTH = 70
_HEADING = ("TIME", "ORIGIN", "PROJECT", "SERVER", "TOOL", "DECISION", "BY", "OUTCOME", "DURATION", "ARGUMENTS")
_OUTCOMES = ("ok", "failed", "toolError", "sent", "cancelled", *get_args(ErrorKind))
_DECISIONS = get_args(get_type_hints(PastCall)["decision"])


async def history(run: Invocation) -> bool:
    options = run.options
    filters = {"server": options.server, "agent": options.agent, "outcome": options.outcome}
    is_filtered = any(each is not None for each in filters.values())
    if options.outcome not in (None, *_OUTCOMES, *_DECISIONS):
        raise UsageError(f"--outcome is one of {', '.join(dict.fromkeys([*_OUTCOMES, *_DECISIONS]))}.")
    if options.clear and (options.agent or options.outcome):
        raise UsageError("--clear forgets all calls, and takes no filter.")

    def lines(result: Json) -> list[str]:
        rows = list(map(_row, result["calls"]))
        return table([_HEADING, *rows]) if rows else ["No call fits." if is_filtered else "No calls yet."]

    if options.clear:
        audit_file = run.host.resolution.audit_file
        kept = f" The audit file {audit_file} is unchanged." if audit_file else ""
        run.report(await run.request("clearHistory"), f"The history is cleared.{kept}")
    else:
        run.report(await run.request("history", limit=options.limit, **filters), lines)
    return True


def _row(call: PastCall) -> list[str]:
    return [
        f"{datetime.fromisoformat(call['time']).astimezone():%Y-%m-%d %H:%M:%S}",
        call.get("agent") or call.get("client") or call["origin"],
        Path(call.get("project", "")).name or "-",
        call["server"],
        f"{call['kind']} {call['tool'][:_ARGUMENTS_WIDTH]}" if "kind" in call else call["tool"],
        call["decision"],
        _decided_by(call),
        call["outcome"],
        f"{call['duration']:.3f} s",
        json.dumps(call["arguments"], ensure_ascii=False)[:_ARGUMENTS_WIDTH],
    ]


def _decided_by(call: PastCall) -> str:
    if call["decision"] in ("refused", "unanswered"):
        return "-"
    approver = call.get("approvedBy", "rule")
    return call.get("rule", "-") if approver == "rule" else approver
