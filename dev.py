#!/usr/bin/env python3
"""Development commands. Each sets up what it needs inside the checkout.

demo          start the language server on the example project and call a tool
quick         run the linters and the fast tests, in under two minutes
test          run the linters, type checkers and all tests; further arguments go to pytest alone
test-windows  run the tests for Windows, under Wine on Linux; further arguments go to pytest
package       build the VS Code extension into dist/
bench         measure speed, memory and search quality beside their peers, and run the long soak
generate      rewrite the files that are generated from the Python source
lock          pin the dependencies again
"""

import subprocess
import sys

COMMANDS = ("demo", "quick", "test", "test-windows", "package", "bench", "generate", "lock")


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        print(__doc__)
        return 0 if sys.argv[1:] in ([], ["-h"], ["--help"]) else 2
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Saarthi needs Python 3.11 or newer.")
    from devtools import environment

    command = sys.argv[1]
    # The extra has no wheels for some machines, on which the extension must still build.
    environment.prepare_python(development=command != "demo", semantic=command in ("quick", "test", "bench"))
    module = "devtools." + command.replace("-", "_")
    return subprocess.run(
        [environment.PYTHON, "-m", module, *sys.argv[2:]], cwd=environment.ROOT, check=False
    ).returncode


if __name__ == "__main__":
    sys.exit(main())
