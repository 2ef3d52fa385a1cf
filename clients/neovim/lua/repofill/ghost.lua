--- Requests, draws and accepts ghost text.
---
--- Neovim's own inline completion isn't used: it waits 200 ms before each request, never cancels
--- one, has no manual trigger, and keeps showing a suggestion that no longer matches the typed
--- text.

local autocommands = require("repofill.autocommands")
local offers = require("repofill.offer")
local server = require("repofill.server")
local switch = require("repofill.switch")

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("repofill")
local TRIGGER = vim.lsp.protocol.InlineCompletionTriggerKind
local QUIET_MS_AFTER_DISMISSAL = 3000

--- The state of the current Insert mode session.
---@class repofill.InsertSession
---@field buffer integer
---@field offer? repofill.Offer
---@field others? repofill.Offer[] The other candidates of the same answer, the next one first
---@field asked_at? repofill.Place
---@field cancel? function
---@field dismissal? { row: integer, time: integer }

---@type repofill.InsertSession?
local session
--- A cursor position at which no suggestion is requested.
---@type repofill.Place?
local skipped
local on_draw = function() end

local function cursor_place()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local line = vim.api.nvim_get_current_line()
  return { row = row - 1, head = line:sub(1, column), tail = line:sub(column + 1) }
end

local function offer_at_cursor()
  if session and session.offer and session.buffer == vim.api.nvim_get_current_buf() then
    return offers.at(session.offer, cursor_place())
  end
end

local function draw()
  on_draw()
  vim.api.nvim_buf_clear_namespace(session.buffer, NAMESPACE, 0, -1)
  local offer = offer_at_cursor()
  if not offer then
    return
  end
  local lines = vim.split(offer.text .. offer.kept, "\n")
  local first = table.remove(lines, 1)
  local only_inserts = offer.tail == "" or (#lines == 0 and vim.endswith(first, offer.tail))
  if only_inserts then
    first = first:sub(1, -#offer.tail - 1)
  else
    first = first .. (" "):rep(vim.fn.strdisplaywidth(offer.tail))
  end
  vim.api.nvim_buf_set_extmark(session.buffer, NAMESPACE, offer.row, #offer.head, {
    virt_text = { { first, "ComplHint" } },
    virt_text_pos = only_inserts and "inline" or "overlay",
    virt_lines = vim.tbl_map(function(line)
      return { { line, "ComplHint" } }
    end, lines),
    hl_mode = "combine",
  })
end

local function cancel_request()
  if session.cancel then
    session.cancel()
    session.cancel = nil
  end
end

local function ask(trigger)
  local client = server.client(session.buffer)
  if not client then
    return
  end
  cancel_request()
  local own_session, place = session, cursor_place()
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = { triggerKind = trigger }
  local cancel
  local sent, id = client:request("textDocument/inlineCompletion", params, function(_, result)
    if session ~= own_session or session.cancel ~= cancel then
      return
    end
    session.others = vim.tbl_map(function(item)
      return offers.from_item(place, item, client.offset_encoding)
    end, result and result.items or {})
    session.offer = table.remove(session.others, 1)
    session.cancel = nil
    draw()
  end, session.buffer)
  cancel = sent and function()
    client:cancel_request(id)
  end
  session.asked_at, session.cancel = place, cancel
end

local function leave()
  M.dismiss()
  session = nil
end

local function begin_session()
  local buffer = vim.api.nvim_get_current_buf()
  if not session or session.buffer ~= buffer then
    leave()
    session = { buffer = buffer }
  end
end

local function is_quiet()
  local dismissal = session.dismissal
  return switch.is_snoozed()
    or dismissal ~= nil
      and dismissal.row == cursor_place().row
      and vim.uv.now() < dismissal.time + QUIET_MS_AFTER_DISMISSAL
end

local function follow_cursor()
  if not vim.startswith(vim.fn.mode(), "i") or not switch.is_on(vim.bo.filetype) then
    return
  end
  begin_session()
  draw()
  if is_quiet() or vim.deep_equal(skipped, cursor_place()) then
    return
  end
  skipped = nil
  -- One keystroke fires both a text and a cursor event, so don't ask twice at the same place.
  if not offer_at_cursor() and not vim.deep_equal(session.asked_at, cursor_place()) then
    session.offer = nil
    ask(TRIGGER.Automatic)
  end
end

function M.attach(buffer)
  local on = autocommands.renew("ghost", buffer)
  on({ "TextChangedI", "TextChangedP", "CursorMovedI" }, follow_cursor)
  on("BufLeave", leave)
  -- Unlike InsertLeave, ModeChanged also fires on CTRL-C.
  on("ModeChanged", function()
    if vim.startswith(vim.v.event.new_mode, "i") then
      vim.schedule(follow_cursor)
    else
      leave()
    end
  end)
end

--- Sets the function to call whenever ghost text may have appeared or disappeared.
function M.on_draw(listener)
  on_draw = listener
end

function M.is_visible()
  return offer_at_cursor() ~= nil
end

function M.suggest()
  begin_session()
  ask(TRIGGER.Invoked)
end

--- Shows the next or the previous candidate that fits what has been typed. With none, asks for some.
---@param is_forward boolean
function M.cycle(is_forward)
  local others = vim.tbl_filter(function(other)
    return offers.at(other, cursor_place()) ~= nil
  end, offer_at_cursor() and session.others or {})
  if #others == 0 then
    return M.suggest()
  end
  table.insert(others, is_forward and #others + 1 or 1, session.offer)
  session.offer, session.others = table.remove(others, is_forward and 1 or #others), others
  draw()
end

function M.dismiss()
  if session then
    if offer_at_cursor() then
      session.dismissal = { row = cursor_place().row, time = vim.uv.now() }
    end
    cancel_request()
    session.offer, session.asked_at = nil, cursor_place()
    draw()
  end
end

--- Suppresses requests until the cursor moves or the text changes.
function M.skip_this_place()
  skipped = cursor_place()
end

---@param choose fun(text: string): string Returns the prefix of the text to insert
---@return boolean accepted
function M.accept(choose)
  local offer = offer_at_cursor()
  if not offer then
    return false
  end
  local accepted = choose(offer.text)
  local unaccepted = offer.text:sub(#accepted + 1)
  local tail = offers.tail_before(offer, unaccepted)
  local row, column = offer.row, #offer.head
  vim.api.nvim_buf_set_text(0, row, column, row, column + #offer.tail, { tail })
  vim.api.nvim_win_set_cursor(0, { row + 1, column })
  -- Insert by pasting, which unlike `nvim_buf_set_text` is repeated by `.`.
  vim.api.nvim_paste(accepted, false, -1)

  cancel_request()
  session.offer = vim.tbl_extend("force", offer, cursor_place(), { text = unaccepted })
  draw()
  local client = server.client(session.buffer)
  if unaccepted == "" and offer.command and client then
    client:exec_cmd(offer.command, { bufnr = session.buffer })
  end
  return true
end

return M
