--- Passes the errors of the language's own server on to repofill, which offers the new ones.

local server = require("repofill.server")

local M = {}

-- Language servers report in bursts, so wait until they have been quiet for this long.
local PAUSE_MILLISECONDS = 200
-- A fix is requested for only so many of a file's new errors, since each costs that server work.
local MAX_FIXES = 4

local pause = assert(vim.uv.new_timer())
---@type table<integer, true>
local changed = {}

local function position(buffer, row, column, encoding)
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1]
  local character = line and vim.str_utfindex(line, encoding, math.min(column, #line)) or column
  return { line = row, character = character }
end

--- An edit from another server, with its positions in repofill's encoding.
local function converted(buffer, edit, from, to)
  local function convert(own)
    local line = vim.api.nvim_buf_get_lines(buffer, own.line, own.line + 1, false)[1] or ""
    return position(buffer, own.line, vim.str_byteindex(line, from, own.character, false), to)
  end
  local range = { start = convert(edit.range.start), ["end"] = convert(edit.range["end"]) }
  return { range = range, newText = edit.newText }
end

--- The edits of the one preferred action, or the only one, if they stay within the file.
local function clear_fix(actions, uri)
  local preferred = vim.tbl_filter(function(action)
    return action.isPreferred
  end, actions)
  actions = #preferred > 0 and preferred or actions
  local edit = #actions == 1 and actions[1].edit or {}
  local changes = edit.documentChanges
  if changes then
    local is_own = #changes == 1 and vim.tbl_get(changes[1], "textDocument", "uri") == uri
    return is_own and changes[1].edits or nil
  end
  return vim.tbl_count(edit.changes or {}) == 1 and edit.changes[uri] or nil
end

--- Asks the other servers for an error's fix, and calls `on_fix` with its edits if it has one.
local function request_fix(buffer, diagnostic, own_client, on_fix)
  local original = vim.tbl_get(diagnostic, "user_data", "lsp")
  local uri = vim.uri_from_bufnr(buffer)
  local clients = vim.lsp.get_clients({ bufnr = buffer, method = "textDocument/codeAction" })
  for _, client in ipairs(original and clients or {}) do
    local context = { diagnostics = { original }, only = { "quickfix" }, triggerKind = 2 }
    local params = { textDocument = { uri = uri }, range = original.range, context = context }
    if client ~= own_client then
      client:request("textDocument/codeAction", params, function(_, actions)
        local edits = clear_fix(actions or {}, uri)
        if edits and vim.api.nvim_buf_is_loaded(buffer) then
          on_fix(vim.tbl_map(function(edit)
            return converted(buffer, edit, client.offset_encoding, own_client.offset_encoding)
          end, edits))
        end
      end, buffer)
    end
  end
end

--- Sends a buffer's errors, and again whenever the fix of a new one has come.
local function report(client, buffer, on_new_errors)
  local found = vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
  local errors = vim.tbl_map(function(each)
    local range = {
      start = position(buffer, each.lnum, each.col, client.offset_encoding),
      ["end"] = position(buffer, each.end_lnum, each.end_col, client.offset_encoding),
    }
    return { range = range, message = each.message }
  end, found)
  local version = vim.lsp.util.buf_versions[buffer]
  local document = { uri = vim.uri_from_bufnr(buffer), version = version }
  local function send(on_answer)
    client:request("repofill/errors", { textDocument = document, errors = errors }, function(_, answer)
      if answer and #answer.new > 0 then
        on_answer(answer.new)
        on_new_errors()
      end
    end, buffer)
  end
  send(function(new)
    for _, index in ipairs(vim.list_slice(new, 1, MAX_FIXES)) do
      request_fix(buffer, found[index + 1], client, function(fix)
        errors[index + 1].fix = fix
        if version == vim.lsp.util.buf_versions[buffer] then
          send(function() end)
        end
      end)
    end
  end)
end

function M.watch(on_new_errors)
  local function report_changed()
    local client, buffers = server.client(), vim.tbl_keys(changed)
    changed = {}
    local is_on = client and vim.tbl_get(client.settings, "repofill", "next_edits") ~= false
    for _, buffer in ipairs(is_on and buffers or {}) do
      if vim.api.nvim_buf_is_valid(buffer) then
        report(client, buffer, on_new_errors)
      end
    end
  end
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = vim.api.nvim_create_augroup("repofill.errors", {}),
    callback = function(event)
      changed[event.buf] = true
      pause:start(PAUSE_MILLISECONDS, 0, vim.schedule_wrap(report_changed))
    end,
  })
end

return M
