"""Records what a checkout offers, in tests/released/VERSION."""

import argparse
import sys
from pathlib import Path

from devtools.releases import python_record, shapes
from devtools.releases.records import FIRST_RELEASE, PYTHON_NAMES, RECORDS, describe


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m devtools.releases", description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of the release")
    checkout = parser.parse_args().checkout.resolve()
    if not (checkout / "server/saarthi_mcp").is_dir():
        parser.error(f"{checkout} is not a checkout of Saarthi: it has no server/saarthi_mcp.")
    described = describe(checkout)
    folder = RECORDS / described["version"]
    if any(folder.glob("*.txt")):
        sys.exit(f"Version {described['version']} is recorded already, in {folder}. Raise __version__ first.")
    files = {f"{name}.txt": shapes.to_lines(each) for name, each in described["interfaces"].items()}
    # Python names that were added after the first release are internal.
    if described["version"] == FIRST_RELEASE:
        files[PYTHON_NAMES] = python_record.record("saarthi_mcp", checkout / "server")
    folder.mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
    print(f"Recorded in {folder}.")


if __name__ == "__main__":
    main()
