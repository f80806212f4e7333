"""The first program in a sandbox. It does what bubblewrap cannot, and then becomes the server.

It runs as a script, with nothing but the standard library.
"""

import ctypes
import errno
import os
import signal
import socket
import struct
import sys
from ctypes import c_long

PREFIX = "SAARTHI_INSIDE_"
_CREATE_RULESET, _RESTRICT_SELF, _SCOPE_ABSTRACT_SOCKETS = 444, 446, 1
_SET_SECCOMP, _FILTER = 22, 2
# By processor: its mark in a filter, and the number of socket().
_PROCESSORS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
_IO_URING_SETUP, _FIRST_X32_CALL = 425, 0x40000000
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES


def main() -> None:
    network, *command = sys.argv[1:]
    environment = {name.removeprefix(PREFIX): value for name, value in os.environ.items() if name.startswith(PREFIX)}
    if network == "shared" and not (hide_abstract_sockets() or refuse_unix_sockets()):
        sys.exit('sandbox error: this system cannot hide the desktop\'s sockets. Limit "network" in the sandbox.')
    if gate := os.environ.get("SAARTHI_GATE"):
        environment |= _open_gate(*map(int, gate.split()))
    # Python ignores these, and the server would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(command[0], command, environment)
    except OSError as error:
        sys.exit(f"sandbox error: {command[0]} could not be started: {error.strerror}")


def hide_abstract_sockets() -> bool:
    """X11 and D-Bus listen on sockets that are no files, and come with the network. Landlock needs Linux 6.12."""
    call, rules = ctypes.CDLL(None).syscall, struct.pack("QQQ", 0, 0, _SCOPE_ABSTRACT_SOCKETS)
    ruleset = call(c_long(_CREATE_RULESET), rules, c_long(len(rules)), c_long(0))
    return ruleset >= 0 and call(c_long(_RESTRICT_SELF), c_long(ruleset), c_long(0)) == 0


def refuse_unix_sockets() -> bool:
    """A filter cannot see an address, so on an older kernel the server gets no such socket at all."""
    if (processor := _PROCESSORS.get(os.uname().machine)) is None:
        return False
    mark, socket_call = processor
    # Each is an operation, how many to skip if it holds and if not, and a value.
    steps = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 0, 7, mark),
        (_LOAD, 0, 0, 0),
        (_IF_AT_LEAST, 5, 0, _FIRST_X32_CALL),
        (_IF_EQUAL, 4, 0, _IO_URING_SETUP),
        (_IF_EQUAL, 0, 2, socket_call),
        (_LOAD, 0, 0, 16),
        (_IF_EQUAL, 1, 0, socket.AF_UNIX),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _REFUSE),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    return ctypes.CDLL(None).prctl(_SET_SECCOMP, c_long(_FILTER), program, c_long(0), c_long(0)) == 0


def _open_gate(descriptor: int, count: int) -> dict[str, str]:
    """A socket belongs to the network that it was made in. The gate listens on these, from outside."""
    with socket.socket(fileno=descriptor) as gate:
        for _ in range(count):
            with socket.socket() as listener:
                socket.send_fds(gate, [b"."], [listener.fileno()])
        if not (proxy := gate.recv(100).decode()):
            sys.exit("sandbox error: its way to the allowed hosts could not be opened.")
    names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
    return dict.fromkeys(names, proxy) | {"NODE_USE_ENV_PROXY": "1"}


if __name__ == "__main__":
    main()
