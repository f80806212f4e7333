"""Today's code offers all that each recorded release did."""

import pytest

from devtools.environment import ROOT
from devtools.releases import python_check, shapes
from devtools.releases.records import PYTHON_NAMES, RECORDS, describe

RELEASES = sorted(path.parent.name for path in RECORDS.glob(f"*/{PYTHON_NAMES}"))


def recorded(release, name):
    return (RECORDS / release / name).read_text(encoding="utf-8").splitlines()


def test_the_first_release_is_recorded():
    assert "0.1.0" in RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_python_names_keep_working(release):
    broken = python_check.breaks(recorded(release, PYTHON_NAMES))
    assert not broken, "\n".join(broken)


def test_methods_commands_flags_fields_tools_and_settings_keep_working():
    today = describe(ROOT)["interfaces"]
    broken = [
        f"{path.parent.name} {path.stem}: {each}"
        for path in sorted(RECORDS.glob("*/*.txt"))
        if path.name != PYTHON_NAMES
        for each in shapes.breaks(shapes.from_lines(recorded(path.parent.name, path.name)), today[path.stem])
    ]
    assert not broken, "\n".join(broken)
