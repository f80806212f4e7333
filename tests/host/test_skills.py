"""Skills are listed without being fetched, and read only as they are listed."""

import pytest

from tests.servers.skills_server import SkillsServer
from tests.support.world import mock, refused

URI = "skill://refunds/SKILL.md"
MAIN = "---\r\nname: refunds\r\ndescription: Réfund orders\r\n---\r\nSee form.bin.\r\n"


@pytest.fixture
def server(world):
    made = world.enter_context(SkillsServer())
    made.publish("refunds", {"SKILL.md": MAIN, "form.bin": b"\xff\x00"}, description="Réfund orders")
    world.configure(a={"url": made.url})
    return made


def test_listing_reads_every_page_and_no_file(world, server):
    stray = server.publish("stray", {"SKILL.md": ""}, description="Lists another's file")
    server.entries[stray]["resources"] += server.entries[URI]["resources"][1:]
    server.publish("nameless", {"SKILL.md": ""})
    last = server.publish("last", {"SKILL.md": ""}, description="On the last page")
    listed = world.editor().rpc("listSkills", server="a")
    assert [(each["uri"], each["files"]) for each in listed["skills"]] == [
        (URI, ["SKILL.md", "form.bin"]),
        (last, ["SKILL.md"]),
    ]
    assert listed["invalid"] == 2
    assert server.reads == []


@pytest.mark.parametrize("gets", [True, False], ids=["with skills/get", "only listed"])
def test_each_file_is_fetched_when_it_is_read(world, server, gets):
    server.gets = gets
    editor = world.editor()
    main = editor.rpc("readSkill", server="a", uri=URI)
    assert main["content"]["text"] == MAIN
    assert server.reads == [URI]
    form = editor.rpc("readSkill", server="a", uri=URI, file="form.bin", revision=main["revision"])
    assert form["content"]["blob"] == "/wA="


@pytest.mark.parametrize(
    ("served", "cause"),
    [(MAIN + "More.", r"it has \d+ bytes, not"), (MAIN.replace("See", "Run"), "its digest differs")],
)
def test_a_file_that_is_not_as_listed_is_refused(world, server, served, cause):
    server.files[URI] = served
    with refused("serverError", cause):
        world.editor().rpc("readSkill", server="a", uri=URI)


@pytest.mark.parametrize(
    "main",
    [MAIN.replace("name:", "allowed-tools: Bash\nname:"), "No frontmatter.", "---\n[\n---\n"],
    ids=["a hidden field", "none", "not YAML"],
)
def test_frontmatter_that_is_not_as_listed_is_refused(world, server, main):
    server.publish("refunds", {"SKILL.md": main}, description="Réfund orders")
    with refused("serverError", "its frontmatter differs"):
        world.editor().rpc("readSkill", server="a", uri=URI)


def test_other_files_belong_to_the_version_that_was_read(world, server):
    editor = world.editor()
    with refused("invalidArguments", "Read SKILL.md first"):
        editor.rpc("readSkill", server="a", uri=URI, file="form.bin")
    revision = editor.rpc("readSkill", server="a", uri=URI)["revision"]
    with refused("invalidArguments", "lists no file"):
        editor.rpc("readSkill", server="a", uri=URI, file="../other/SKILL.md", revision=revision)
    server.publish("refunds", {"SKILL.md": MAIN, "form.bin": b"newer"}, description="Réfund orders")
    with refused("conflict", "has changed since it was read"):
        editor.rpc("readSkill", server="a", uri=URI, file="form.bin", revision=revision)
    assert server.reads == [URI]


def test_a_generated_skill_is_not_fetched(world, server):
    server.entries[URI]["resources"] = "dynamic"
    with refused("denied", "cannot be verified"):
        world.editor().rpc("readSkill", server="a", uri=URI)
    assert server.reads == []


def test_a_denied_server_and_one_without_skills_are_refused(world, server):
    world.configure(a={"url": server.url, "permission": "deny"}, plain=mock())
    editor = world.editor()
    with refused("denied", "is denied"):
        editor.rpc("listSkills", server="a")
    with refused("invalidArguments", "publishes no skills"):
        editor.rpc("listSkills", server="plain")
