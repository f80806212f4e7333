"""The checks report each kind of break, and let harmless changes pass."""

import argparse
import json
import subprocess
import sys

import pytest

from devtools.environment import ROOT
from devtools.releases import python_check, python_record, shapes
from devtools.releases.command_line import commands_and_flags

SHOP = """
from dataclasses import dataclass, field
from typing import NamedTuple

LIMIT = 3
OPENS, CLOSES = 9, 17

def price(item, count=1, *, tax=0): ...

async def order(item, **options): ...

class Refusal(Exception): ...

class SoldOut(Refusal): ...

class Pair(NamedTuple):
    left: int
    right: int

@dataclass
class Item:
    name: str
    size: int
    tags: set = field(default_factory=set)

class Till:
    def __init__(self, owner):
        self.owner, self.open = owner, True
        self.cash = 0

    @property
    def empty(self): ...

    def pay(self, amount): ...
"""


@pytest.fixture
def python_breaks(tmp_path, monkeypatch):
    """Records a package with SHOP as its module `shop`, and checks a package of the given files against that."""

    def write(folder, files):
        for name, text in {"__init__.py": "", **files}.items():
            path = tmp_path / folder / "sample" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path / folder

    def check(files):
        recorded = python_record.record("sample", write("released", {"shop.py": SHOP}))
        monkeypatch.syspath_prepend(write("today", files))
        return python_check.breaks(recorded)

    yield check
    for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("LIMIT", "MOST", "LIMIT: is gone"),
        ("CLOSES", "SHUTS", "CLOSES: is gone"),
        ("self.open", "self.is_open", "Till.open: is gone"),
        ("def price", "def cost", "price: is gone"),
        ("def price", "async def price", "price: is now async"),
        ("async def order", "def order", "order: is no longer async"),
        ("count=1, *, tax=0", "count=1", "price: no longer takes tax"),
        ("count=1, *,", "count=1, /, *,", "price: no longer takes item"),
        ("count=1, *,", "*, count=1,", "price: no longer takes count as argument 2"),
        ("count=1", "count", "price: now requires count"),
        ("count=1", "count=2", "price: changed the default of count from 1 to 2"),
        ("tax=0", "tax=0, shop", "price: now requires shop"),
        (", **options", "", "order: no longer takes **options"),
        ("SoldOut(Refusal)", "SoldOut(Exception)", "SoldOut: no longer extends sample.shop:Refusal"),
        ("(Refusal): ...", "(Refusal):\n    def __init__(self, item): ...", "SoldOut: now requires item"),
        ("right: int", "right: int\n    middle: int = 0", "Pair: is no longer a tuple of 2"),
        ("name: str\n    size: int", "size: int\n    name: str", "Item: no longer takes name as argument 1"),
        ("    size: int\n", "", "Item.size: is gone"),
        ("class Till", "class Register", "Till: is gone"),
        ("self, owner", "self, owner, key", "Till: now requires key"),
        ("self.cash", "self.money", "Till.cash: is gone"),
        ("    @property\n", "", "Till.empty: is now a method"),
        ("self, amount", "self, total", "Till.pay: no longer takes amount"),
        ("    def pay(self, amount)", "    @property\n    def pay(self)", "Till.pay: is no longer a function"),
    ],
)
def test_a_break_in_python_is_reported(python_breaks, old, new, reported):
    assert f"sample.shop:{reported}" in python_breaks({"shop.py": SHOP.replace(old, new)})


def test_a_module_that_is_gone_is_reported_once(python_breaks):
    assert python_breaks({"store.py": SHOP}) == ["sample.shop: is gone"]


def test_aliases_forwarding_properties_and_new_optional_parameters_pass(python_breaks):
    moved = (
        SHOP.replace("class Till", "class Register")
        .replace("self.cash = 0", "self.money = 0\n\n    @property\n    def cash(self):\n        return self.money")
        .replace("count=1,", "count=1, discount=0,")
    )
    files = {
        "__init__.py": "__path__.append(__path__[0] + '/aliases')",
        "aliases/shop.py": "import sys\nfrom sample.rooms import store\nsys.modules[__name__] = store",
        "rooms/__init__.py": "",
        "rooms/store.py": moved + "\nTill = Register",
    }
    assert python_breaks(files) == []


ORDER = json.dumps(
    {
        "type": "object",
        "properties": {
            "id": {"type": "string"},
            "count": {"type": "integer", "minimum": 1, "default": 5},
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
            "extra": {"type": "object", "additionalProperties": True},
        },
        "required": ["id"],
        "$defs": {"Line": {"type": "object", "properties": {"size": {"enum": ["small", "large"]}}}},
    }
)


def schema_breaks(direction, old, new):
    assert old in ORDER
    recorded = shapes.to_lines(shapes.flatten(f"order {direction}", json.loads(ORDER)))
    today = shapes.flatten(f"order {direction}", json.loads(ORDER.replace(old, new)))
    return shapes.breaks(shapes.from_lines(recorded), today)


@pytest.mark.parametrize(
    ("direction", "old", "new", "reported"),
    [
        ("takes", '"lines"', '"rows"', "lines: is gone"),
        ("takes", '["id"]', '["id", "note"]', "note: is now required"),
        ("takes", '"properties": {"size"', '"required": ["a"], "properties": {"a": {}, "size"', "lines [] a: is new"),
        ("takes", ', {"type": "null"}', "", "note: no longer accepts null"),
        ("takes", ', "large"', "", 'lines [] size: no longer accepts "large"'),
        ("takes", '"minimum": 1', '"minimum": 2', "count: now has the minimum 2"),
        ("takes", '"minimum": 1', '"minimum": 1, "maximum": 9', "count: now has the maximum 9"),
        ("takes", '"default": 5', '"default": 6', "count: changed its default from 5 to 6"),
        ("takes", "true", '{"type": "string"}', "extra *: no longer accepts any"),
        ("gives", '"size"', '"width"', "lines [] size: is gone"),
        ("gives", '["id"]', "[]", "id: may now be absent"),
        ("gives", '"integer"', '"number"', "count: may now be number"),
        ("gives", ', "large"', "", 'lines [] size: is no longer "large"'),
    ],
)
def test_a_break_in_a_schema_is_reported(direction, old, new, reported):
    [found] = schema_breaks(direction, old, new)
    assert found.startswith(f"order {direction} {reported}")


@pytest.mark.parametrize(
    ("direction", "old", "new"),
    [
        ("takes", "Line", "Row"),
        ("takes", '"note"', '"gift": {"type": "object", "properties": {"to": {}}, "required": ["to"]}, "note"'),
        ("takes", '["id"]', "[]"),
        ("takes", '"integer", "minimum": 1', '"number", "minimum": 0'),
        ("takes", '"enum": ["small", "large"]', '"type": "string"'),
        ("gives", '["id"]', '["id", "note"]'),
        ("gives", '"large"', '"large", "huge"'),
    ],
)
def test_a_harmless_change_to_a_schema_passes(direction, old, new):
    assert schema_breaks(direction, old, new) == []


def shop_command(arguments):
    parser = argparse.ArgumentParser()
    buy = parser.add_subparsers().add_parser("buy")
    for name, options in arguments.items():
        buy.add_argument(*name.split(), **options)
    return commands_and_flags("shop", parser)


@pytest.mark.parametrize(
    ("released", "today", "reported"),
    [
        ({"--yes -y": {}}, {"--yes": {}}, ["shop buy -y: is gone"]),
        ({"--yes": {"action": "store_true"}}, {"--yes": {}}, ["shop buy --yes: changed its words from 0 to 1"]),
        ({"--tag": {"action": "append"}}, {"--tag": {}}, ['shop buy --tag: changed its action from "append" to null']),
        ({"--size": {}}, {"--size": {"choices": ["small"]}}, ["shop buy --size: no longer accepts any"]),
        ({"item": {"nargs": "?"}}, {"item": {}}, ["shop buy <1>: is now required"]),
        ({}, {"--shop": {"required": True}}, ["shop buy --shop: is new and required"]),
        ({"item": {}}, {"thing": {"nargs": "?"}, "--gift": {}}, []),
    ],
)
def test_changes_to_a_command(released, today, reported):
    assert shapes.breaks(shop_command(released), shop_command(today)) == reported


def test_recording_refuses_a_folder_that_is_no_checkout(tmp_path):
    command = [sys.executable, "-m", "devtools.releases", tmp_path]
    refusal = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert refusal.returncode == 2
    assert "is not a checkout of Saarthi" in refusal.stderr
