--- Requests next edits, and handles the keys that accept, skip and dismiss them.

local Edit = require("repofill.next_edit.edit")
local autocommands = require("repofill.autocommands")
local diff = require("repofill.next_edit.diff")
local errors = require("repofill.next_edit.errors")
local ghost = require("repofill.ghost")
local guard = require("repofill.next_edit.tab_guard")
local reason = require("repofill.next_edit.reason")
local server = require("repofill.server")
local switch = require("repofill.switch")

local M = {}

local PAUSE_MILLISECONDS = 250
-- Delays before asking again while the server is still searching: none while it searches the most
-- likely files, a few for each request, and a second while it searches the rest in the background.
local STEP_MILLISECONDS = 0
local SEARCH_MILLISECONDS = 1000

---@class repofill.RequestOptions
---@field is_after_change? boolean Ask again when the cursor moves, as a name may be half typed
---@field is_at_reason? boolean The user has just been taken to a place to change by hand
---@field bring_back? boolean

--- The latest request, with the cursor's place at the time.
---@class repofill.Request: repofill.RequestOptions
---@field buffer integer
---@field version integer
---@field row integer
---@field edit? repofill.Edit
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

--- Whether the request still matches the buffer. Autocommands don't run between typed-ahead keys.
local function is_request_current()
  return request ~= nil
    and request.buffer == vim.api.nvim_get_current_buf()
    and request.version == version_of(request.buffer)
    and switch.is_on(vim.bo.filetype)
end

--- The edit on offer. A repeated edit, being a guess, lasts only while the cursor is on the line
--- where it was offered or on the edit itself.
local function current_edit()
  local edit = is_request_current() and request.edit
  local holds = edit
    and (edit.places_left or request.row == cursor_row() or edit:is_at_cursor())
    and not edit:is_stale()
  return holds and edit or nil
end

--- Whether edits may show: in Normal mode, or Insert mode with no completion menu or snippet.
local function is_mode_free()
  local mode = vim.fn.mode()
  return mode == "n"
    or mode == "i" and vim.fn.pumvisible() == 0 and not vim.snippet.active({ direction = 1 })
end

--- Whether Tab is free for next edits. In a line's indentation it is not, unless it jumped there.
local function is_tab_free()
  local head = vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
  local indents = vim.fn.mode() == "i" and not head:find("%S") and not guard.is_at_landing()
  return is_mode_free() and not indents and not ghost.is_visible()
end

local function shown_edit()
  return is_mode_free() and current_edit() or nil
end

local function label_for(edit)
  local file = edit:is_in_this_buffer() and "line "
    or vim.fs.basename(vim.uri_to_fname(edit.uri)) .. ":"
  local where = edit:is_in_view() and "here" or "to " .. file .. (edit.range.start.line + 1)
  return (edit:is_accepted_by_tab() and "Tab accepts" or "Tab goes " .. where)
    .. (edit.reason and " to edit by hand" or "")
    .. (edit.places_left and (" (%s left)"):format(edit.places_left) or "")
end

local function draw()
  diff.clear()
  reason.clear_if_left()
  local edit = shown_edit()
  if edit and edit.buffer and not edit.reason then
    diff.draw(edit)
  end
  if not is_tab_free() then
    return
  elseif guard.message() then
    diff.label(cursor_row(), guard.message())
  elseif edit and not guard.ignores_tab() then
    diff.label(edit:is_in_view() and edit:first_row() or cursor_row(), label_for(edit))
  end
end

local ask

---@param options repofill.RequestOptions
local function ask_soon(options, milliseconds)
  pause:start(milliseconds or PAUSE_MILLISECONDS, 0, function()
    vim.schedule(function()
      if server.client(0) then
        ask(options)
      end
    end)
  end)
end

local function on_answer(own, client, answer)
  local item = answer and answer.edits[1]
  local is_searching = answer and answer.searching
  own.edit = item and Edit.from_item(item, client)
  if is_searching or item and item.searching then
    local options = { is_after_change = own.is_after_change, is_at_reason = own.is_at_reason }
    ask_soon(options, answer.inSteps and STEP_MILLISECONDS or SEARCH_MILLISECONDS)
  end
  if guard.is_waiting() then
    if is_searching then
      guard.wait("Looking for more places…")
    elseif answer and not item then
      guard.stop("No more places")
    elseif own.is_at_reason then
      guard.stop()
    else
      guard.release()
    end
  end
  draw()
end

--- Sends the pending request. In a newly opened file, that waits until the server attaches.
local function send()
  local own = is_request_current() and request
  local client = own and not own.sent and server.client(own.buffer)
  if not client then
    return
  elseif vim.tbl_get(client.settings, "repofill", "next_edits") == false then
    return guard.release()
  end
  own.sent = true
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.textDocument.version, params.bringBack = own.version, own.bring_back
  params.inSteps = true
  client:request("repofill/nextEdit", params, function(_, answer)
    if own == request then
      on_answer(own, client, answer)
    end
  end, own.buffer)
end

---@param options repofill.RequestOptions
function ask(options)
  pause:stop()
  local buffer = vim.api.nvim_get_current_buf()
  request = vim.tbl_extend("error", options, {
    buffer = buffer,
    version = version_of(buffer),
    row = cursor_row(),
    -- After a cursor move within the file, keep showing the old edit until the reply comes.
    edit = current_edit(),
  })
  if request.edit and guard.is_waiting() then
    guard.release()
  end
  send()
  draw()
end

local function finish_step(options)
  -- Ghost text at the new place would take the next Tab.
  ghost.dismiss()
  ghost.skip_this_place()
  guard.land()
  ask(options)
end

--- Unless the edit is a repeat, asks again for the edit nearest the new cursor.
local function on_move()
  local has_left = request
    and (request.buffer ~= vim.api.nvim_get_current_buf() or request.row ~= cursor_row())
  local edit = has_left and request.edit
  if has_left and (edit and edit.places_left or not edit and request.is_after_change) then
    ask_soon({})
  end
  draw()
end

errors.watch(function()
  ask_soon({})
end)
guard.on_release(draw)
ghost.on_draw(vim.schedule_wrap(draw))

function M.attach(buffer)
  local on = autocommands.renew("next_edit", buffer)
  local seen_version = version_of(buffer)
  on({ "TextChanged", "TextChangedI", "TextChangedP" }, function()
    -- These events also fire on entering a buffer, and after an accept, which has asked already.
    if seen_version ~= version_of(buffer) and not is_request_current() then
      request = nil
      ask_soon({ is_after_change = true })
    end
    seen_version = version_of(buffer)
    draw()
  end)
  on({ "CursorMoved", "CursorMovedI", "BufEnter" }, on_move)
  on("WinScrolled", draw)
  on({ "ModeChanged", "CompleteChanged", "CompleteDone", "BufLeave" }, vim.schedule_wrap(draw))
  -- Reading a file again changes its text, but not its version.
  on({ "BufReadPost", "LspDetach" }, M.hide)
  vim.schedule(send)
end

--- Whether there is an edit to accept, or Tab is being ignored just after one.
function M.is_active()
  return is_mode_free() and (current_edit() ~= nil or guard.ignores_tab())
end

function M.wants_tab()
  return M.is_active() and is_tab_free()
end

function M.can_dismiss()
  return M.is_active() or reason.is_shown()
end

--- Accepts the edit if the cursor is at it, and otherwise goes there.
---@return boolean acted
function M.advance()
  local edit = shown_edit()
  if guard.ignores_tab() then
    guard.note_ignored_tab()
    return false
  elseif not edit then
    return false
  end
  reason.clear()
  if edit:is_accepted_by_tab() then
    edit:apply()
    edit:report()
  else
    edit:go_there()
    if edit.reason then
      request = nil
      reason.show(edit.reason)
      edit:report()
    end
  end
  finish_step({ is_at_reason = edit.reason ~= nil })
  return true
end

function M.skip()
  local edit = current_edit()
  if edit then
    M.hide()
    edit:report("repofill.nextEditSkipped")
    finish_step({})
  end
end

function M.bring_back()
  if server.client(0) and switch.is_on(vim.bo.filetype) then
    M.hide()
    finish_step({ bring_back = true })
  end
end

function M.hide()
  pause:stop()
  request = nil
  guard.release()
  reason.clear()
  diff.clear()
end

function M.dismiss()
  local edit = shown_edit()
  if edit then
    edit:report("repofill.nextEditDismissed")
  end
  M.hide()
end

return M
