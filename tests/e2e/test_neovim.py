"""The manual's Neovim set-up, in Neovim."""

import json
import os
import re

from devtools.environment import ROOT
from tests.support.programs import require_program
from tests.support.world import SAARTHI, mock

SCRIPT = """
local function wait(condition) assert(vim.wait(60000, condition, 10), "waited in vain") end
local function codes() return vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(0)) end
local function ask(method, params) return vim.lsp.get_clients()[1]:request_sync(method, params, 60000).result end

vim.cmd.edit(".saarthi/mcp.json")
wait(function() return vim.tbl_contains(codes(), "unknown-key") end)
local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col + 1 })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait(function() return not vim.tbl_contains(codes(), "unknown-key") end)
vim.cmd("silent write")
local here = vim.lsp.util.make_position_params(0, "utf-16")
io.stdout:write(vim.json.encode({
  marked = marked,
  filetype = vim.bo.filetype,
  hover = ask("textDocument/hover", here).contents.value,
  completion = ask("textDocument/completion", here).items[1].label,
  lens = ask("textDocument/codeLens", { textDocument = here.textDocument })[1].command.title,
}))
vim.bo.expandtab, vim.bo.shiftwidth = true, 3
vim.lsp.buf.format({ timeout_ms = 60000 })
vim.cmd("silent write formatted.json")
"""


def test_diagnostics_fixes_hover_completion_lenses_and_formatting_work_in_neovim(world):
    set_up = re.search(r"```lua\n(.*?)```", (ROOT / "docs/other-editors.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    world.write(world.root / "script.lua", set_up + SCRIPT)
    sound = json.dumps({"mcpServers": {"🙂é": mock()}}, ensure_ascii=False)
    world.write(world.project_file, sound.replace('"args"', '"agrs"'))
    world.env["PATH"] = f"{SAARTHI.parent}{os.pathsep}{world.env['PATH']}"
    done = world.cli("--clean", "--headless", "-n", "-l", world.root / "script.lua", program=require_program("nvim"))
    assert json.loads(done.stdout or "null") == {
        "marked": '"agrs"',
        "filetype": "jsonc",
        "hover": "The program's arguments, one per item.",
        "completion": "type",
        "lens": "not trusted",
    }, done.stderr
    assert world.project_file.read_text(encoding="utf-8").strip() == sound
    formatted = (world.project / "formatted.json").read_text(encoding="utf-8")
    assert formatted.startswith('{\n   "mcpServers": {\n      "🙂é": {\n         "command": ')
    assert json.loads(formatted) == json.loads(sound)
