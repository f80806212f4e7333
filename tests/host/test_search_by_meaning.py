"""Search by meaning, with the real model."""

import json
import shutil
import sqlite3
import ssl
import subprocess
import sys
from contextlib import closing

import pytest
import trustme

from saarthi_mcp.embedder.vector_cache import FILE_NAME
from tests.support.gateway_clients import gateway, said
from tests.support.meaning import EVERYDAY_TOOLS, UMBRELLA, definitions, embedder_of, embedders_of, everyday_server
from tests.support.model_hub import ModelHub
from tests.support.world import SAARTHI, Editor, assert_gone, mock

FROM_HUB = {"searchByMeaning": True, "searchModel": "acme/mini"}
# Stands for an install without the extra, which the test environment has.
WITHOUT_EXTRA = "import sys; sys.modules['onnxruntime'] = None; from saarthi_mcp.__main__ import main; sys.exit(main())"


@pytest.fixture
def local(model_folder):
    return {"searchByMeaning": True, "searchModel": str(model_folder)}


@pytest.fixture
def hub(world, model_folder):
    with ModelHub(model_folder) as made:
        world.env["HF_ENDPOINT"] = made.url
        yield made


def settled(editor):
    editor.tools()
    return editor.rpc("meaningStatus", wait=True)


def ready_editor(world, settings, profiles=None, **servers):
    world.configure(settings, profiles, **(servers or {"home": everyday_server()}))
    editor = world.editor()
    status = settled(editor)
    assert status["state"] == "on", status["message"]
    return editor


def found(editor, query, **params):
    return [each["name"] for each in editor.rpc("searchTools", query=query, **params)["tools"]]


def cache_file(world):
    return world.state / "search-1" / FILE_NAME


def stored(world):
    """A vector that is made again gets a new row number."""
    with closing(sqlite3.connect(cache_file(world))) as database:
        return set(database.execute("SELECT rowid, key FROM vectors"))


def line_of(world, diagnostic):
    return world.global_file.read_text().splitlines()[diagnostic["range"]["start"]["line"]]


def test_a_tool_is_found_that_shares_no_word_with_the_query(world, local):
    editor = ready_editor(world, local)
    assert found(editor, UMBRELLA)[0] == "get_forecast"
    assert found(editor, "How many yen do I get for 20 euros?")[0] == "convert_currency"
    assert "delete_file" not in found(editor, UMBRELLA)
    assert set(found(editor, "Tell my boss that I am late, and see if it will snow", limit=2)) == {
        "send_mail",
        "get_forecast",
    }
    assert found(editor, "asdfgh qwrtz xkcdq") == []
    assert found(editor, "fore")[0] == "get_forecast"
    assert found(editor, "drizzle")[0] == "get_forecast"
    assert found(editor, "") == list(EVERYDAY_TOOLS)
    assert found(editor, "umbrella \ud83d " + "rain, " * 5000)[0] == "get_forecast"


def test_a_script_that_the_model_cannot_read_is_searched_by_words(world, local):
    chinese = mock(options={"many": 0, "tools": definitions({"recipe": "获取菜谱", "calendar": "获取黄历信息"})})
    editor = ready_editor(world, local, chinese=chinese, home=everyday_server())
    assert found(editor, "日本 菜谱") == ["recipe"]
    assert found(editor, "в и на") == []
    assert found(editor, "yen")[0] == "convert_currency"


def test_an_exact_name_comes_first(world, local):
    decoy = mock(options={"many": 0, "tools": definitions({"weather": "Deletes a row of the database."})})
    editor = ready_editor(world, local, home=everyday_server(), weather=everyday_server(), other=decoy)
    assert found(editor, "weather")[0] == "weather"


def test_denied_tools_are_not_found(world, local):
    editor = ready_editor(
        world, local, {"none": {}}, home=everyday_server(disabledTools=["get_forecast"]), other=mock()
    )
    assert "get_forecast" not in found(editor, UMBRELLA)
    assert found(editor, "How many yen do I get for 20 euros?", profile="none") == []


def test_nothing_is_downloaded_or_started_until_the_user_turns_it_on(world, hub):
    world.configure({"searchModel": "acme/mini"}, home=everyday_server())
    world.write(world.project_file, {"settings": FROM_HUB, "mcpServers": {}})
    editor = world.editor(trustProject=True)
    assert settled(editor)["state"] == "off"
    assert found(editor, UMBRELLA) == []
    assert embedders_of(editor.process.pid) == []
    assert hub.requests == []
    assert "global file" in editor.problem(world.project_file, "global-only")["message"]


def test_words_are_searched_while_the_model_loads_and_an_exit_does_not_wait_for_it(world, hub):
    hub.open.clear()
    world.configure(FROM_HUB, home=everyday_server())
    with world.editor() as editor:
        editor.tools()
        hub.asked.wait()
        assert editor.rpc("listServers")["meaning"]["state"] == "loading"
        assert found(editor, "email") == ["send_mail"]
        assert found(editor, UMBRELLA) == []
        embedder = embedder_of(editor)
    assert_gone([embedder])


def test_a_model_is_downloaded_once_and_the_hub_learns_nothing_else(world, hub):
    world.env["HF_TOKEN"] = "hf_private"
    world.configure(home=everyday_server())
    assert "on, with acme/mini" in world.cli("meaning", "on", "--model", "acme/mini").stdout
    assert not any("authorization" in headers for headers in hub.requests)
    hub.requests.clear()
    assert world.cli_json("find-tools", *UMBRELLA.split())["tools"][0]["name"] == "get_forecast"
    assert hub.requests == []
    assert "is off" in world.cli("meaning", "off").stdout
    assert "No tool fits" in world.cli("find-tools", UMBRELLA).stdout


def test_a_failed_download_shows_on_its_line_and_can_be_tried_again(world, hub):
    hub.refuses = True
    world.configure(FROM_HUB, home=everyday_server())
    editor = world.editor()
    diagnostic = editor.problem(world.global_file, "search-model")
    assert "acme/mini could not be downloaded (403" in diagnostic["message"]
    assert "searchModel" in line_of(world, diagnostic)
    editor.tools()
    assert found(editor, "email") == ["send_mail"]
    hub.refuses = False
    assert settled(editor)["state"] == "on"
    editor.no_problem(world.global_file, "search-model")


def test_the_download_trusts_the_ca_file(world, model_folder):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(pem := str(world.root / "ca.pem"))
    world.env["HF_ENDPOINT"] = world.enter_context(ModelHub(model_folder, tls)).url
    world.configure(FROM_HUB | {"caFile": pem})
    assert "on, with acme/mini" in world.cli("meaning").stdout


def test_a_broken_file_or_an_unknown_profile_is_not_taken_for_an_answer(world):
    assert "no profile" in world.cli("find-tools", "mail", "--profile", "wrok", status=2).stderr
    world.write(world.global_file, '{"settings": {"searchByMeaning": true')
    assert world.cli("meaning", status=1).stdout == ""


def test_the_hub_says_which_model_or_file_is_missing(world, hub, model_folder):
    assert "no public model" in world.cli("meaning", "on", "--model", "nobody/mini", status=1).stdout
    hub.folder = shutil.copytree(model_folder, world.root / "model", ignore=shutil.ignore_patterns("onnx"))
    assert "has no onnx/model_quantized.onnx or" in world.cli("meaning", "on", "--model", "acme/x", status=1).stdout


def test_a_wrong_folder_is_explained(world, model_folder):
    folder = world.global_file.with_name("model")
    world.configure({"searchByMeaning": True, "searchModel": "./model"}, home=everyday_server())
    assert f"{folder} is not a folder" in world.cli("check").stdout
    folder.mkdir()
    assert "has no tokenizer.json" in world.cli("check").stdout
    shutil.copy(model_folder / "tokenizer.json", folder)
    assert "has no model.onnx" in world.cli("check").stdout
    (folder / "model.onnx").write_text("not a model")
    searched = world.cli("find-tools", "email")
    assert f"The model in {folder} cannot be used" in searched.stderr
    assert "send_mail" in searched.stdout


def test_a_missing_extra_is_explained(world, local):
    world.configure(local, home=everyday_server())
    with Editor([sys.executable, "-c", WITHOUT_EXTRA, "serve"], world.env) as editor:
        editor.initialize([world.project])
        diagnostic = editor.problem(world.global_file, "search-model")
        assert "install saarthi-mcp[semantic]" in diagnostic["message"]
        assert "searchByMeaning" in line_of(world, diagnostic)
        assert not settled(editor)["installed"]
        assert found(editor, "email") == ["send_mail"]


def test_only_a_changed_tool_is_read_again(world, local):
    editor = ready_editor(world, local, home=everyday_server(), other=mock())
    before = stored(world)
    editor.call("other", "define", {"name": "book_room", "description": "Reserves a hotel."})
    editor.until(lambda: "book_room" in editor.tools())
    settled(editor)
    assert found(editor, "I need somewhere to sleep in Porto")[0] == "book_room"
    assert before < stored(world)
    assert len(stored(world) - before) == 1


def test_another_process_takes_the_stored_vectors(world, local):
    ready_editor(world, local)
    before = stored(world)
    assert "get_forecast" in world.cli("find-tools", UMBRELLA).stdout
    assert stored(world) == before


def test_another_model_gets_vectors_of_its_own(world, local, model_folder):
    editor = ready_editor(world, local)
    first = embedder_of(editor)
    other = shutil.copytree(model_folder, world.root / "other")
    with (other / "tokenizer.json").open("a") as file:
        file.write("\n")
    editor.rpc("updateSettings", set={"searchModel": str(other)})
    assert settled(editor)["state"] == "on"
    assert len(stored(world)) == 2 * len(EVERYDAY_TOOLS)
    assert_gone([first])


def test_a_corrupt_cache_is_replaced(world, local):
    world.write(cache_file(world), "not a database" * 500)
    assert found(ready_editor(world, local), UMBRELLA)[0] == "get_forecast"
    assert len(stored(world)) == len(EVERYDAY_TOOLS)


def test_search_goes_on_after_the_models_process_is_killed(world, local):
    editor = ready_editor(world, local)
    embedder_of(editor).kill()
    assert found(editor, "email") == ["send_mail"]
    assert "The model's process" in editor.problem(world.global_file, "search-model")["message"]
    assert settled(editor)["state"] == "on"


def test_the_models_process_ends_with_a_killed_front_end(world, local):
    editor = ready_editor(world, local)
    embedder = embedder_of(editor)
    editor.process.kill()
    editor.process.wait()
    assert_gone([embedder])


@pytest.mark.anyio
async def test_the_gateway_searches_by_meaning(world, local):
    world.configure(local | {"serverCreation": False}, home=everyday_server())
    async with gateway(world, "--search") as client:
        # No message tells an agent that the model is ready. Until it is, nothing fits.
        while not (tools := json.loads(await said(client, "search_tools", query=UMBRELLA))["tools"]):
            pass
    assert tools[0]["name"] == "get_forecast"


def test_a_gateway_in_search_mode_says_why_it_has_no_model(world):
    world.configure({"searchByMeaning": True, "searchModel": "./gone"})
    process = world.spawn([SAARTHI, "gateway", "--search"], stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "is not a folder" in process.stderr.readline()
