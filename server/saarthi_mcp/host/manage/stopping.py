"""Ends shared servers, in any project and under any version's broker."""

from typing_extensions import TypedDict

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.sharing import stop_at
from saarthi_mcp.storage.running import other_records


class StoppedServer(TypedDict):
    """`users` start it again with their next call."""

    name: str
    pid: int
    folder: str
    users: list[str]


class StoppedServers(TypedDict):
    stopped: list[StoppedServer]


async def stop_shared(host: Host, name: str | None) -> StoppedServers:
    records, stopped = other_records(host.paths), list[StoppedServer]()
    for broker in records:
        wanted = {
            each["shared"]["id"]: StoppedServer(
                name=each["name"],
                pid=each["pid"],
                folder=each["folder"],
                users=[user["label"] for user in each["shared"]["users"]],
            )
            for each in broker["servers"]
            if "shared" in each and name in (None, *(claim["name"] for claim in each["shared"]["claims"]))
        }
        ended = await stop_at(broker, list(wanted), f"was stopped by {host.census.label}") if wanted else []
        if ended is None and any(each["pid"] == broker["pid"] for each in other_records(host.paths)):
            message = f"The broker does not answer. End process {broker['pid']}, and its servers end with it."
            raise SaarthiError("unavailable", message)
        stopped += [wanted[each] for each in ended or ()]
    if name is not None and not stopped:
        for runner in records:
            if any(each["name"] == name and "shared" not in each for each in runner["servers"]):
                message = f'"{name}" is not shared: {runner["label"]} runs it. End that, or set "idleTimeout".'
                raise SaarthiError("invalidArguments", message)
        host.definition(name)
    return {"stopped": stopped}
