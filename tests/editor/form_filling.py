"""Enters a value into a form's empty field, by the controls that a user sees there."""

import json

CONTROL = ":scope > :is(textarea, input, select, .list, .members, .variants)"
LOOK = """control => ({
  kind: control.className || control.localName,
  options: [...(control.querySelector(":scope > select") ?? control).options ?? []].map(it => [it.value, it.text]),
  members: [...control.querySelectorAll(":scope > .slot")].map(each => each.dataset.name),
})"""


class DoesNotFit(Exception):
    pass


def enter(slot, value):
    setters = slot.locator(":scope > .setters")
    setter = "Set to null" if value is None else "Set to empty" if value in ("", [], {}) else None
    if setter and (button := setters.get_by_role("button", name=setter)).count():
        button.click()
    else:
        _operate(slot.locator(CONTROL), value)


def _operate(control, value):
    seen = control.evaluate(LOOK)
    match seen["kind"].split()[0], value:
        case "code", _:
            control.fill(json.dumps(value))
        case "textarea" | "input", str():
            control.fill(value)
        case "number", int() | float() if not isinstance(value, bool):
            control.fill(json.dumps(value))
        case "select", _:
            _choose(control, seen["options"], value)
        case "list", list():
            for index, item in enumerate(value):
                control.locator(":scope > button").click()
                enter(control.locator(":scope > .item > .slot").nth(index), item)
        case "members", dict() if value.keys() <= set(seen["members"]):
            for name, member in value.items():
                enter(control.locator(":scope > .slot").nth(seen["members"].index(name)), member)
        case "variants", _:
            _try_variants(control, [index for index, _ in seen["options"] if index], value)
        case _:
            raise DoesNotFit(f"{value!r} does not go into {seen}")


def _choose(select, options, value):
    names = [" ".join(value.split())] if isinstance(value, str) else []
    names += [json.dumps(value, separators=(",", ":"), ensure_ascii=False)]
    exact = [place for place, (key, name) in enumerate(options) if key and name in names]
    described = [place for place, (key, name) in enumerate(options) if key and name.partition(": ")[0] in names]
    if not (found := exact or described):
        raise DoesNotFit(f"{value!r} is not among {options}")
    # Given text, Playwright would take a label such as "5" for a key.
    select.select_option(index=found[0])


def _try_variants(union, indexes, value):
    for index in indexes:
        union.locator(":scope > select").first.select_option(index)
        try:
            return _operate(union.locator(":scope > :nth-child(2)"), value)
        except DoesNotFit:
            continue
    raise DoesNotFit(f"No variant takes {value!r}")
