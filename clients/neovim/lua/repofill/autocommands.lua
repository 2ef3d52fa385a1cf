--- Buffer-local autocommands, with one group for each part of the plugin.

local M = {}

--- Clears `part`'s autocommands in a buffer, since a restarted server attaches to it again.
---@return fun(events: string|string[], callback: function) add
function M.renew(part, buffer)
  local group = vim.api.nvim_create_augroup("repofill." .. part, { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  return function(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = callback })
  end
end

return M
