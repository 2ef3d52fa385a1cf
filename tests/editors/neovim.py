"""Headless Neovim, configured as the documentation says."""

import contextlib
import subprocess

import pynvim

from tests.editors.machine import CLONE, documented, find_editor, missing, printed_configuration
from tests.support.waiting import PATIENCE_SECONDS, wait_for

_PRELUDE = """
-- Looking for pynvim, which a Python file sets off, would be most of each test's time.
vim.g.loaded_python3_provider = 0
_G.messages = {}
vim.notify = function(message) table.insert(_G.messages, message) end
"""
_GHOST_TEXT = """
local lines = {}
for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
  for _, chunks in ipairs({ mark[4].virt_text, unpack(mark[4].virt_lines or {}) }) do
    table.insert(lines, chunks[1] and chunks[1][1] or "")
  end
end
return table.concat(lines, "\\n")
"""
_NEXT_EDIT = """
local parts = {}
local marks = {}
for _, name in ipairs({ "repofill.diff", "repofill.reason" }) do
  local namespace = vim.api.nvim_create_namespace(name)
  vim.list_extend(marks, vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true }))
end
for _, mark in ipairs(marks) do
  local _, row, column, details = unpack(mark)
  -- A mark's ends cross when its text is replaced, until the plugin draws again.
  if details.end_row and (details.end_row > row or details.end_col >= column) then
    local old = vim.api.nvim_buf_get_text(0, row, column, details.end_row, details.end_col, {})
    table.insert(parts, "-" .. table.concat(old, "\\n"))
  end
  for _, chunks in ipairs(details.virt_lines or { details.virt_text }) do
    local text, highlight = unpack(chunks[1])
    table.insert(parts, highlight == "RepofillNew" and "+" .. text or vim.trim(text))
  end
end
return parts
"""
# What the usual auto-closing plugins do.
AUTO_CLOSE = """
vim.keymap.set("i", "(", "()<Left>")
vim.keymap.set("i", "[", "[]<Left>")
"""
# Like the usual picker plugins, it leaves the buffer free to change while it is open.
MENU_THAT_WAITS = """
vim.ui.select = function(items, options, choose)
  local titles = vim.tbl_map(options.format_item, items)
  _G.menu = { titles = titles, choose_first = function() choose(items[1], 1) end }
  _G.menu.choose_last = function() choose(items[#items], #items) end
end
"""


def setup_configuration():
    return printed_configuration("neovim")


def plugin_configuration():
    """With the clone where a plugin manager would put it."""
    _, *rest = documented("docs/editors.md", "## Neovim", "lua").splitlines(keepends=True)
    return f"vim.opt.runtimepath:append([[{CLONE}]])\n" + "".join(rest)


class Neovim:
    def __init__(self, machine, configuration, file):
        program = find_editor("nvim")
        if subprocess.run([program, "--clean", "-es", "+if !has('nvim-0.12')|cq|endif"]).returncode:
            missing("Neovim 0.12")
        self._file = file
        init = machine.home / ".config" / "nvim" / "init.lua"
        init.parent.mkdir(parents=True, exist_ok=True)
        init.write_text(_PRELUDE + configuration, encoding="utf-8")
        variables = [f"{name}={value}" for name, value in machine.environment.items()]
        command = ["env", "-i", *variables, program, "--embed", "--headless", "-n", str(file)]
        with contextlib.chdir(machine.project):
            self.api = pynvim.attach("child", argv=command)

    def close(self):
        with contextlib.suppress(EOFError):
            self.api.quit()
        self.api.close()

    def lua(self, expression):
        return self.api.exec_lua(f"return {expression}")

    def type(self, keys):
        self.api.input(keys)

    def wait_until_attached(self):
        wait_for(
            lambda: self.lua("#vim.lsp.get_clients({ bufnr = 0, name = 'repofill' })"),
            self.messages,
        )

    def wait_until_ready(self, *parts):
        def is_ready():
            request = f'request_sync("repofill/status", nil, {1000 * PATIENCE_SECONDS})'
            status = self.lua(f"vim.lsp.get_clients({{ name = 'repofill' }})[1]:{request}")
            return {status["result"][part]["state"] for part in parts} == {"ready"}

        self.wait_until_attached()
        wait_for(is_ready, self.messages)

    def ghost_text(self):
        return self.api.exec_lua(_GHOST_TEXT)

    def wait_for_ghost_text(self, part):
        wait_for(lambda: part in self.ghost_text(), lambda: (self.ghost_text(), self.messages()))

    def next_edit(self):
        """What is drawn: the label, a reason, struck text after a `-`, and new text after a `+`."""
        return set(self.api.exec_lua(_NEXT_EDIT))

    def wait_for_next_edit(self, *parts):
        wait_for(lambda: self.next_edit() == set(parts), lambda: (self.next_edit(), parts))

    def quickfix_list(self):
        entries = self.api.call("getqflist")
        return [(self.api.buffers[e["bufnr"]].name, e["lnum"], e["text"]) for e in entries]

    def messages(self):
        return self.lua("_G.messages")

    def saved(self):
        # A round trip, so that what the last key scheduled has run.
        self.lua("vim.wait(20)")
        self.api.command("write")
        assert not self.api.vvars["errmsg"]
        return self._file.read_bytes().decode()
