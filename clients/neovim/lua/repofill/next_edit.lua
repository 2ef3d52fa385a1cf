--- Asking for the next edit, going to it, and accepting it.

local autocommands = require("repofill.autocommands")
local diff = require("repofill.diff")
local ghost = require("repofill.ghost")
local server = require("repofill.server")
local switch = require("repofill.switch")

local M = {}

local PAUSE_MILLISECONDS = 250
-- Between one Tab and the offer that follows it, another Tab would land in the code. It is
-- ignored instead, for at most this long.
local FOLLOW_UP_MILLISECONDS = 1000

---@class repofill.Edit
---@field text string
---@field range lsp.Range
---@field uri string
---@field command lsp.Command
---@field client vim.lsp.Client
---@field buffer? integer Only if the server has the file open
---@field version? integer Of that buffer

--- The latest request, with the cursor's place at the time. It lapses when the text changes or
--- the cursor moves on.
---@class repofill.Request
---@field buffer integer
---@field version integer
---@field row integer
---@field edit? repofill.Edit
---@field holds_tab_until? integer
---@field sent? boolean

---@type repofill.Request?
local request
local pause = assert(vim.uv.new_timer())

local function version_of(buffer)
  return vim.lsp.util.buf_versions[buffer]
end

local function cursor_row()
  return vim.fn.line(".") - 1
end

--- An edit can start after the buffer's last line break, where no cursor can go.
local function first_row(edit)
  return math.min(edit.range.start.line, vim.fn.line("$") - 1)
end

local function is_at_cursor(edit)
  return edit.buffer == vim.api.nvim_get_current_buf()
    and first_row(edit) <= cursor_row()
    and cursor_row() <= edit.range["end"].line
end

local function is_in_view(edit)
  if edit.buffer ~= vim.api.nvim_get_current_buf() then
    return false
  end
  local line = first_row(edit) + 1
  return vim.fn.line("w0") <= line and line <= vim.fn.line("w$") and vim.fn.foldclosed(line) == -1
end

local function is_stale(edit)
  local client, buffer = edit.client, edit.buffer
  return client:is_stopped()
    or buffer and not (client.attached_buffers[buffer] and version_of(buffer) == edit.version)
end

--- Checked at each use, because autocommands don't run between keys that are typed ahead.
local function current_request()
  local edit = request and request.edit
  local holds = request
    and request.buffer == vim.api.nvim_get_current_buf()
    and request.version == version_of(request.buffer)
    and (request.row == cursor_row() or edit and is_at_cursor(edit))
    and not (edit and is_stale(edit))
    and switch.is_on(vim.bo.filetype)
  request = holds and request or nil
  return request
end

--- In Normal and Insert mode, unless the completion menu or a snippet has Tab.
local function is_tab_free()
  local mode = vim.fn.mode()
  return mode == "n"
    or mode == "i" and vim.fn.pumvisible() == 0 and not vim.snippet.active({ direction = 1 })
end

local function shown_edit()
  return current_request() and is_tab_free() and request.edit or nil
end

local function draw()
  diff.clear()
  local edit = shown_edit()
  if not edit then
    return
  end
  if edit.buffer then
    diff.draw(edit.buffer, edit.range, edit.text, edit.client.offset_encoding)
  end
  if is_in_view(edit) then
    local label = is_at_cursor(edit) and "Tab accepts" or "Tab goes here"
    diff.label(edit.buffer, first_row(edit), label)
  else
    local line = edit.range.start.line + 1
    local where = edit.buffer == request.buffer and "line " .. line
      or ("%s:%d"):format(vim.fs.basename(vim.uri_to_fname(edit.uri)), line)
    diff.label(request.buffer, cursor_row(), "Tab goes to " .. where)
  end
end

---@return repofill.Edit
local function edit_from(item, client)
  local document = item.textDocument
  local is_open = type(document.version) == "number"
  return {
    text = (item.text:gsub("\r\n?", "\n")),
    range = item.range,
    uri = document.uri,
    command = item.command,
    client = client,
    buffer = is_open and vim.uri_to_bufnr(document.uri) or nil,
    version = is_open and document.version or nil,
  }
end

--- Does nothing in a file that was just opened, until the server is attached to it.
local function send()
  local own = current_request()
  local client = own and not own.sent and server.client(own.buffer)
  if not client or vim.tbl_get(client.settings, "repofill", "next_edits") == false then
    return
  end
  own.sent = true
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.textDocument.version = own.version
  client:request("repofill/nextEdit", params, function(_, result)
    local item = result and result.edits[1]
    own.edit, own.holds_tab_until = item and edit_from(item, client), nil
    draw()
  end, own.buffer)
end

local function ask(fields)
  pause:stop()
  local buffer = vim.api.nvim_get_current_buf()
  local place = { buffer = buffer, version = version_of(buffer), row = cursor_row() }
  request = vim.tbl_extend("error", place, fields or {})
  send()
  draw()
end

local function execute(edit, name)
  local params = { command = name, arguments = edit.command.arguments }
  edit.client:request("workspace/executeCommand", params, function() end, 0)
end

local function move_cursor(row, column)
  local line = math.min(row + 1, vim.fn.line("$"))
  -- Folds open first, because `:normal` pulls the cursor back from the end of a line.
  vim.cmd(("keepjumps normal! %dGzv"):format(line))
  vim.api.nvim_win_set_cursor(0, { line, column })
end

local function go_to(edit)
  local buffer = edit.buffer or vim.uri_to_bufnr(edit.uri)
  vim.cmd("normal! m'")
  local is_here = buffer == vim.api.nvim_get_current_buf()
  if not is_here and vim.fn.win_gotoid(vim.fn.bufwinid(buffer)) == 0 then
    vim.bo[buffer].buflisted = true
    vim.cmd.buffer({ count = buffer, mods = { hide = true } })
  end
  local start = diff.locate(buffer, edit.range.start, edit.client.offset_encoding)
  move_cursor(start.row, start.column)
end

local function close_undo_block()
  vim.go.undolevels = vim.go.undolevels
end

local function apply(edit)
  local encoding = edit.client.offset_encoding
  local start = diff.locate(edit.buffer, edit.range.start, encoding)
  local change = { range = edit.range, newText = edit.text }
  close_undo_block()
  vim.lsp.util.apply_text_edits({ change }, edit.buffer, encoding)
  close_undo_block()
  local lines = vim.split(edit.text, "\n")
  move_cursor(start.row + #lines - 1, (#lines == 1 and start.column or 0) + #lines[#lines])
  execute(edit, edit.command.command)
end

function M.attach(buffer)
  local on = autocommands.renew("next_edit", buffer)
  local seen_version = version_of(buffer)
  on({ "TextChanged", "TextChangedI", "TextChangedP" }, function()
    -- These also fire on entering a buffer, and after an accept, which has asked already.
    if seen_version ~= version_of(buffer) and not current_request() then
      pause:start(PAUSE_MILLISECONDS, 0, vim.schedule_wrap(ask))
    end
    seen_version = version_of(buffer)
    draw()
  end)
  on({ "CursorMoved", "CursorMovedI", "WinScrolled" }, draw)
  on({ "ModeChanged", "CompleteChanged", "CompleteDone" }, vim.schedule_wrap(draw))
  -- Reading a file again changes its text, but not its version.
  on({ "BufLeave", "BufReadPost", "LspDetach" }, M.hide)
  vim.schedule(send)
end

function M.wants_tab()
  return current_request() ~= nil
    and is_tab_free()
    and (request.edit ~= nil or vim.uv.now() < (request.holds_tab_until or 0))
end

--- Accepts the edit if the cursor is at it, and otherwise goes there.
---@return boolean acted
function M.advance()
  local edit = shown_edit()
  if not edit then
    return false
  end
  local accepts = is_at_cursor(edit) and is_in_view(edit)
  if accepts then
    apply(edit)
  else
    go_to(edit)
  end
  -- Ghost text at the new place would take the next Tab.
  ghost.skip_this_place()
  ask({
    edit = not accepts and edit.buffer and edit or nil,
    holds_tab_until = vim.uv.now() + FOLLOW_UP_MILLISECONDS,
  })
  return true
end

function M.hide()
  pause:stop()
  request = nil
  diff.clear()
end

function M.dismiss()
  local edit = shown_edit()
  if edit then
    execute(edit, "repofill.nextEditDismissed")
  end
  M.hide()
end

return M
