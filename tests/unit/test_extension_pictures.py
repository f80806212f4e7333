"""The extension's README and walkthrough show the manual's pictures."""

import json
import re

from devtools.environment import EXTENSION
from devtools.package import PICTURES, details_page

MANIFEST = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))["contributes"]
STEPS = MANIFEST["walkthroughs"][0]["steps"]


def targets(markdown):
    return re.findall(r"\]\((.+?)\)", markdown)


def test_the_details_page_has_pictures_only_if_they_have_an_address():
    assert targets(details_page(None)) == []
    hosted = {f"https://pictures.test/v1/{each.name}" for each in PICTURES.iterdir()}
    assert set() < set(targets(details_page("https://pictures.test/v1/"))) <= hosted


def test_the_walkthrough_names_only_pictures_and_commands_that_exist():
    assert {step["media"]["image"] for step in STEPS} <= {f"dist/images/{each.name}" for each in PICTURES.iterdir()}
    commands = [each["command"] for each in MANIFEST["commands"]]
    commands += [f"{view['id']}.focus" for view in MANIFEST["views"]["saarthi"]]
    links = {target for step in STEPS for target in targets(step["description"])}
    assert links <= {f"command:{each}" for each in commands}
