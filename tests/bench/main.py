"""Measures Saarthi beside its peers. See docs/performance.md."""

import argparse
import compileall
import tempfile
from pathlib import Path

import saarthi_mcp
from tests.bench import gateways, registry, search, sharing, speed
from tests.bench.soak import soak
from tests.support.world import World

# By name: the measure, its target ratio, and the scale and unit of its figures.
RATIOS = {
    "start": (speed.start, 1.4, 1e3, "ms"),
    "call": (speed.call, 2, 1e3, "ms"),
    "gateway": (speed.gateway_call, 0.25, 1e3, "ms"),
    "gateway-start": (gateways.start, 0.35, 1e3, "ms"),
    "gateway-memory": (gateways.memory, 0.15, 1e-6, "MB"),
    "shared-cli": (sharing.command, 0.6, 1e3, "ms"),
    "shared-call": (sharing.call, 1.5, 1e3, "ms"),
    "keystroke": (speed.keystroke, 150, 1e3, "ms"),
    "large-result": (speed.large_result, 3, 1e3, "ms"),
    "memory": (speed.memory, 1.25, 1e-6, "MB"),
    "registry": (registry.query, 2, 1e3, "ms"),
}
SIZES = {"start": (20, "servers"), "keystroke": (20, "servers"), "large-result": (1, "MB"), "memory": (20, "servers")}
PARTS = [*RATIOS, "scale", "idle", "search", "search-speed", "soak"]
SEARCH_SPEED_TARGET = 5


def measured(measure, *arguments):
    with tempfile.TemporaryDirectory() as folder, World(Path(folder).resolve()) as world:
        return measure(world, *arguments)


def report(part, options):
    if part in RATIOS:
        measure, target, scale, unit = RATIOS[part]
        ours, theirs = measured(measure, options.peers)
        verdict = "met" if ours / theirs <= target else "MISSED"
        figures = f"{ours * scale:.4g} {unit} against {theirs * scale:.4g} {unit}"
        yield f"{figures}: {ours / theirs:.2f}x, target {target}x {verdict}"
    elif part == "scale":
        for name, (size, what) in SIZES.items():
            measure, _, scale, unit = RATIOS[name]
            usual, tenfold = (measured(measure, options.peers, each)[0] * scale for each in (size, 10 * size))
            yield f"{name}: {usual:.4g} {unit} at {size} {what}, {tenfold:.4g} {unit} at {10 * size}"
        median, worst = measured(speed.keystroke_under_load)
        yield f"a keystroke while 200 servers start: median {median * 1e3:.0f} ms, worst {worst * 1e3:.0f} ms"
    elif part == "idle":
        yield f"{measured(speed.idle_share_of_a_core):.2%} of a core with 20 servers"
    elif part.startswith("search") and not options.search_data:
        yield "skipped: give --search-data DIR"
    elif part == "search":
        for folder in options.search_data:
            tasks = options.search_tasks or folder / "tasks.json"
            for which, figures in measured(search.recall, options.peers, folder / "catalog.json", tasks).items():
                recalls = ", ".join(f"{value:.3f} {way}" for way, value in figures.items())
                yield f"{folder.name}, {tasks.name}, {which}: recall at 10 is {recalls}"
    elif part == "search-speed":
        for folder in options.search_data:
            tasks = options.search_tasks or folder / "tasks.json"
            ours, theirs, indexing, memory = measured(search.speed, folder / "catalog.json", tasks)
            verdict = "met" if ours / theirs <= SEARCH_SPEED_TARGET else "MISSED"
            figures = f"{ours * 1e3:.3g} ms with meaning against {theirs * 1e3:.3g} ms by words"
            yield f"{figures}: {ours / theirs:.2f}x, target {SEARCH_SPEED_TARGET}x {verdict}"
            yield f"the model's process indexed in {indexing:.0f} CPU seconds, and holds {memory / 1e6:.0f} MB"
    else:
        outcomes, faults, (before, after) = measured(soak, options.soak_calls, options.seed)
        yield f"{dict(outcomes)} through {faults.total()} faults"
        yield f"memory: {before / 1e6:.0f} MB after a tenth of the calls, {after / 1e6:.0f} MB at the end"


def main():
    parser = argparse.ArgumentParser(prog="dev.py bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--peers", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--search-data", type=Path, action="append", default=[], metavar="DIR")
    parser.add_argument("--search-tasks", type=Path, metavar="FILE", help="default: DIR/tasks.json")
    parser.add_argument("--soak-calls", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    # An install compiles Saarthi as it did the peers. A checkout may have no bytecode, and be told to write none.
    compileall.compile_dir(Path(saarthi_mcp.__file__).parent, quiet=1)
    for part in options.parts or PARTS:
        for line in report(part, options):
            print(f"{part:15}{line}", flush=True)


if __name__ == "__main__":
    main()
