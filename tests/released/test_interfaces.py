"""Today's code offers all that each recorded release did."""

from devtools.environment import ROOT
from devtools.releases import python_check, shapes
from devtools.releases.records import FIRST_RELEASE, PYTHON_NAMES, RECORDS, describe


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines()


def test_python_names_keep_working():
    broken = python_check.breaks(lines_of(RECORDS / FIRST_RELEASE / PYTHON_NAMES))
    assert not broken, "\n".join(broken)


def test_methods_commands_flags_fields_tools_and_settings_keep_working():
    today = describe(ROOT)["interfaces"]
    records = [path for path in sorted(RECORDS.glob("*/*.txt")) if path.name != PYTHON_NAMES]
    assert {path.stem for path in records} == today.keys()
    broken = [
        f"{path.parent.name} {path.stem}: {each}"
        for path in records
        for each in shapes.breaks(shapes.from_lines(lines_of(path)), today[path.stem])
    ]
    assert not broken, "\n".join(broken)
