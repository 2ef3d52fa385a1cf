--- Tracks why the server suggests nothing in a file, or withholds it from a remote model.

local autocommands = require("repofill.autocommands")
local server = require("repofill.server")

local M = {}

--- The `reason` or `withheld` message from the buffer's last refresh, if there is one.
local function sentence(buffer, key)
  local value = (vim.b[buffer].repofill_status or {})[key]
  return type(value) == "string" and value or nil
end

---@param on_answer? fun(reason?: string)
function M.refresh(buffer, on_answer)
  local client = server.client(buffer)
  if not client then
    return
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  client:request("repofill/fileStatus", params, function(_, status)
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.b[buffer].repofill_status = status
      vim.cmd.redrawstatus({ bang = true })
      if on_answer then
        on_answer(sentence(buffer, "reason"))
      end
    end
  end, buffer)
end

--- A few words for the statusline, if the file is disabled or withheld.
---@return string?
function M.describe(buffer)
  return sentence(buffer, "reason") and "off in this file"
    or sentence(buffer, "withheld") and "not sent"
    or nil
end

---@return string?
function M.explanation(buffer)
  return sentence(buffer, "reason") or sentence(buffer, "withheld")
end

--- Shows why suggestions are off in a buffer. The server itself reports withheld files.
function M.explain(buffer)
  M.refresh(buffer, function(reason)
    if reason then
      vim.notify("repofill: " .. reason, vim.log.levels.WARN)
    end
  end)
end

function M.attach(buffer)
  local on = autocommands.renew("file_status", buffer)
  local function refresh()
    M.refresh(buffer)
  end
  on({ "BufEnter", "BufWritePost", "FocusGained", "InsertEnter" }, refresh)
  vim.schedule(refresh)
end

return M
