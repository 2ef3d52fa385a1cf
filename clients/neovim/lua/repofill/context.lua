--- A window with the snippets behind a suggestion.

local server = require("repofill.server")

local M = {}

local function section(title, snippets)
  local lines = { "# " .. title, "" }
  for _, snippet in ipairs(snippets) do
    local fence = ("`"):rep(3)
    while snippet.text:find(fence, 1, true) do
      fence = fence .. "`"
    end
    vim.list_extend(lines, {
      ("## %s:%d-%d"):format(snippet.path, snippet.start_line, snippet.end_line),
      ("%s (%d tokens)"):format(snippet.reason, snippet.tokens),
      fence .. (vim.filetype.match({ filename = snippet.path }) or ""),
      (snippet.text:gsub("\n$", "")),
      fence,
      "",
    })
  end
  return #snippets == 0 and vim.list_extend(lines, { "None.", "" }) or lines
end

local function open(context)
  local lines = vim.list_extend(
    section("Behind the last suggestion in this file", context.in_use),
    section("Best for the cursor now", context.snippets)
  )
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(table.concat(lines, "\n"), "\n"))
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  -- The text comes from the repository, so its modelines must not set options.
  vim.bo[buffer].modeline = false
  vim.cmd.stopinsert()
  vim.api.nvim_open_win(buffer, true, { split = "below" })
  vim.bo[buffer].filetype = "markdown"
  vim.keymap.set("n", "q", "<C-w>q", { buffer = buffer })
end

function M.show()
  local client = server.client(0)
  local place = client and vim.lsp.util.make_position_params(0, client.offset_encoding)
  server.ask(client, "repofill/context", place, open)
end

return M
