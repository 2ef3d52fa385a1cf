--- One next edit: its location, jumping to it, and applying it.

local diff = require("repofill.next_edit.diff")

---@class repofill.Edit
---@field text string
---@field range lsp.Range
---@field parts lsp.TextEdit[] The separate changes in it
---@field uri string
---@field command lsp.Command
---@field client vim.lsp.Client
---@field buffer? integer Only if the server has the file open
---@field version? integer The version of that buffer
---@field reason? string Why the place has to be changed by hand. The edit then changes nothing
---@field places_left? string Such as "3" or "3+". Only after a rename or a change of parameters
local Edit = {}
Edit.__index = Edit

local function unless_null(value)
  return value ~= vim.NIL and value or nil
end

local function move_cursor(row, column)
  local line = math.min(row + 1, vim.fn.line("$"))
  -- Folds open first, because `:normal` pulls the cursor back from the end of a line.
  vim.cmd(("keepjumps normal! %dGzv"):format(line))
  vim.api.nvim_win_set_cursor(0, { line, column })
end

local function close_undo_block()
  vim.go.undolevels = vim.go.undolevels
end

---@param item table As `repofill/nextEdit` gives it
---@return repofill.Edit
function Edit.from_item(item, client)
  local document, remaining = item.textDocument, unless_null(item.remaining)
  local version = unless_null(document.version)
  return setmetatable({
    text = (item.text:gsub("\r\n?", "\n")),
    range = item.range,
    parts = item.parts,
    uri = document.uri,
    command = item.command,
    client = client,
    buffer = version and vim.uri_to_bufnr(document.uri),
    version = version,
    reason = unless_null(item.reason),
    places_left = remaining and remaining .. (item.searching and "+" or ""),
  }, Edit)
end

--- The edit's first row, clamped to the buffer: an edit can start after the last line break.
function Edit:first_row()
  return math.min(self.range.start.line, vim.fn.line("$") - 1)
end

function Edit:is_in_this_buffer()
  return self.buffer == vim.api.nvim_get_current_buf()
end

function Edit:is_at_cursor()
  local row = vim.fn.line(".") - 1
  return self:is_in_this_buffer() and self:first_row() <= row and row <= self.range["end"].line
end

function Edit:is_in_view()
  local line = self:first_row() + 1
  return self:is_in_this_buffer()
    and vim.fn.line("w0") <= line
    and line <= vim.fn.line("w$")
    and vim.fn.foldclosed(line) == -1
end

--- Whether Tab applies this edit. If not, Tab moves the cursor to it.
function Edit:is_accepted_by_tab()
  return not self.reason and self:is_at_cursor() and self:is_in_view()
end

function Edit:is_stale()
  local client, buffer = self.client, self.buffer
  local version = buffer and client.attached_buffers[buffer] and vim.lsp.util.buf_versions[buffer]
  return client:is_stopped() or version ~= self.version
end

function Edit:go_there()
  local buffer = self.buffer or vim.uri_to_bufnr(self.uri)
  vim.cmd("normal! m'")
  local is_here = buffer == vim.api.nvim_get_current_buf()
  if not is_here and vim.fn.win_gotoid(vim.fn.bufwinid(buffer)) == 0 then
    vim.bo[buffer].buflisted = true
    vim.cmd.buffer({ count = buffer, mods = { hide = true } })
  end
  local start = diff.locate(buffer, self.range.start, self.client.offset_encoding)
  move_cursor(start.row, start.column)
end

function Edit:apply()
  local encoding = self.client.offset_encoding
  local start = diff.locate(self.buffer, self.range.start, encoding)
  local change = { range = self.range, newText = self.text }
  close_undo_block()
  vim.lsp.util.apply_text_edits({ change }, self.buffer, encoding)
  close_undo_block()
  local lines = vim.split(self.text, "\n")
  move_cursor(start.row + #lines - 1, (#lines == 1 and start.column or 0) + #lines[#lines])
end

--- Tells the server the edit's outcome: by default, that it was applied or visited.
---@param command? string
function Edit:report(command)
  local params = { command = command or self.command.command, arguments = self.command.arguments }
  self.client:request("workspace/executeCommand", params, function() end, 0)
end

return Edit
