"""The soak's calls, and what may come of each."""

import random
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import count

from devtools.lsp_client import PATIENCE_SECONDS
from tests.bench.soak_front_ends import Failed
from tests.bench.soak_machine import SHARED

AT_ONCE = 32
# Otherwise the calls that wait for one server to come back would soon be all the calls.
AT_ONCE_FOR_A_SERVER = 10
# A remote call costs as much as six local ones, and a shared one as two or three.
WEIGHTS = {"stdio": 20, "http": 1, "sse": 1, "steady": 9, "guarded": 7, "single": 2}
CANCELLED_SHARE, ASKING_SHARE = 0.02, 0.1
# A call that is never answered costs "single" a second, and would leave no question of "steady" beyond doubt.
MAY_HANG = ("stdio", "http", "sse", "guarded")
EXPECTED_FAILURES = {"unavailable", "serverError", "cancelled", "lost"}
_LATE_CANCEL_SECONDS = 0.01


class Traffic:
    def __init__(self, machine, seed):
        self.machine, self.random, self._numbers = machine, random.Random(seed), count()
        self.outcomes = Counter()
        self._in_flight, self._load, self._late_cancels = {}, Counter(), []

    def begin_call(self):
        while len(self._in_flight) >= AT_ONCE:
            self._collect()
        free = [name for name in WEIGHTS if self._load[name] < AT_ONCE_FOR_A_SERVER]
        (server,) = self.random.choices(free, [WEIGHTS[name] for name in free])
        front_end = self.random.choice(list(self.machine.front_ends.values()))
        is_cancelled = self.random.random() < CANCELLED_SHARE
        tool, arguments = self._tool(server, is_cancelled), {"n": next(self._numbers), "by": front_end.name}
        reply, cancel = front_end.begin_soak_call(server, tool, arguments)
        self._in_flight[reply] = front_end, server, arguments
        self._load[server] += 1
        if is_cancelled and self.random.random() < 0.5:
            cancel()
        elif is_cancelled:
            # A call that is cancelled at once seldom reaches its server.
            self._late_cancels.append((reply, cancel))

    def finish(self):
        while self._in_flight:
            self._collect()

    def _tool(self, server, is_cancelled):
        if is_cancelled and server in MAY_HANG and self.random.random() < 0.5:
            return "hang"
        asks = server in SHARED and self.random.random() < (0.5 if is_cancelled else ASKING_SHARE)
        return "ask" if asks else "echo"

    def _collect(self):
        if self._late_cancels:
            wait(self._in_flight, _LATE_CANCEL_SECONDS, FIRST_COMPLETED)
        while self._late_cancels:
            reply, cancel = self._late_cancels.pop()
            if not reply.done():
                cancel()
        done, _ = wait(self._in_flight, PATIENCE_SECONDS, FIRST_COMPLETED)
        assert done, f"Calls got no reply: {[each[1:] for each in self._in_flight.values()]}"
        for reply in done:
            front_end, server, arguments = self._in_flight.pop(reply)
            self._load[server] -= 1
            self.outcomes[_outcome(front_end, reply, arguments)] += 1


def _outcome(front_end, reply, arguments):
    try:
        result = front_end.read(reply)
    except Failed as failure:
        if failure.kind not in EXPECTED_FAILURES:
            raise
        return failure.kind
    asked, answer = "answer" in result, result.pop("answer", None)
    assert result == arguments, f"the call {arguments} got another's reply: {result}"
    if not asked:
        return "ok"
    if answer == {"action": "cancel"}:
        return "unanswered"
    assert answer == {"action": "accept", "content": arguments}, f"the call {arguments} got another's answer: {answer}"
    return "answered"
