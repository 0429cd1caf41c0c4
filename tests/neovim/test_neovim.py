"""Real Neovim, set up with the very lines that the docs give."""

import json
import re
import subprocess

import pytest

from tests.machine import write
from tests.surroundings import REPOSITORY, require

pytestmark = pytest.mark.surroundings

SESSION = """
vim.cmd.edit("zelda.config.yaml")
local function wait_for(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end), "no diagnostics")
end
wait_for(1)
local found = vim.diagnostic.get(0)[1]
local client = vim.lsp.get_clients()[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local items = client:request_sync("textDocument/completion", position, 60000).result.items
local seen = {
  encoding = client.offset_encoding,
  message = found.message,
  underlined = vim.api.nvim_buf_get_text(0, 1, found.col, found.end_lnum, found.end_col, {}),
  offered = vim.tbl_map(function(item) return item.label end, items),
}
vim.lsp.buf.code_action({ apply = true })
wait_for(0)
vim.cmd.write()
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
"""


def test_neovim_underlines_completes_and_fixes(machine):
    text = "\ufeff# \u2028\r\nexecution: {model: 🛒買い物, backend: docker}\r\n"
    files = {"zelda.config.yaml": text, "zelda/test-a.yaml": "prompt: a\nacceptanceCriteria: [b]"}
    project = write(machine.folder / "my project", files)
    (setup,) = re.findall(
        r"(?s)```lua\n(.*?)```", (REPOSITORY / "docs/reference/editor.md").read_text()
    )
    write(machine.folder, {"init.lua": setup, "session.lua": SESSION})

    arguments = [
        "--headless",
        "-u",
        machine.folder / "init.lua",
        "-l",
        machine.folder / "session.lua",
    ]
    subprocess.run(
        [require("nvim"), *arguments], cwd=project, env=machine.env, check=True, timeout=180
    )

    assert json.loads((project / "seen.json").read_text()) == {
        "encoding": "utf-8",
        "message": "execution.backend must be 'container' or 'local'",
        "underlined": ["docker"],
        "offered": ["container", "local"],
    }
    assert (project / "zelda.config.yaml").read_bytes() == text.replace(
        "docker", "container"
    ).encode()
