"""Installs the peers in an environment of their own, and runs the benchmarks."""

import sys

from devtools.environment import PYTHON, prepare_side_environment, program, run

if __name__ == "__main__":
    run(
        PYTHON, "-m", "tests.bench.main", "--peers", program(prepare_side_environment("peers"), "python"), *sys.argv[1:]
    )
