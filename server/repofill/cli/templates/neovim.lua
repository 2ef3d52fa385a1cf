vim.lsp.config("repofill", {
  cmd = { "repofill", "serve" },
  root_dir = function(buffer, on_dir)
    local root = vim.fs.root(buffer, ".git") -- Dotfiles in the home folder are no project.
    on_dir(root ~= vim.fs.normalize("~") and root or vim.fn.getcwd())
  end,
})
vim.lsp.enable("repofill")
vim.lsp.inline_completion.enable()
if vim.fn.executable("repofill") == 0 then
  vim.notify("repofill is not on PATH. Run install.py in its clone.", vim.log.levels.WARN)
end

-- Neovim's own accept corrupts the line if you have typed since the suggestion was asked for.
local asked = {} -- The line as it was then, by column.
vim.api.nvim_create_autocmd("LspRequest", { callback = function(event)
  local request = event.data.request
  if request.type == "pending" and request.method == "textDocument/inlineCompletion" then
    asked[vim.fn.col(".") - 1] = vim.api.nvim_get_current_line()
  end
end })
local function accept_the_rest(item)
  local row, first, _, last = item.range:to_extmark()
  local line, column, old = vim.api.nvim_get_current_line(), vim.fn.col(".") - 1, asked[first] or ""
  local new = old:sub(1, first) .. item.insert_text:gsub("\r", "")
  local function code(tail) return (tail:gsub("[%)%]}\"'`%s]", "")) end -- Not auto-closed pairs.
  if row == vim.fn.line(".") - 1 and column >= first and vim.startswith(new, line:sub(1, column))
    and code(line:sub(column + 1)) == code(old:sub(first + 1)) then
    vim.api.nvim_set_current_line(line:sub(1, column) .. old:sub(last + 1))
    item.range, item.insert_text = nil, new:sub(column + 1)
    return item
  end
end
vim.keymap.set("i", "<Tab>", function()
  return vim.lsp.inline_completion.get({ on_accept = accept_the_rest }) and "" or "<Tab>"
end, { expr = true })
