--- Why the server suggests nothing in a file.

local autocommands = require("repofill.autocommands")
local server = require("repofill.server")

local M = {}

---@param on_answer? fun(reason?: string)
function M.refresh(buffer, on_answer)
  local client = server.client(buffer)
  if not client then
    return
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  client:request("repofill/fileStatus", params, function(_, status)
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.b[buffer].repofill_reason = status and status.reason
      vim.cmd.redrawstatus({ bang = true })
      if on_answer then
        on_answer(M.reason(buffer))
      end
    end
  end, buffer)
end

--- As of the last refresh.
---@return string?
function M.reason(buffer)
  local reason = vim.b[buffer].repofill_reason
  return type(reason) == "string" and reason or nil
end

--- Tells the user, if there is a reason.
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
