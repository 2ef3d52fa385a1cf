--- The on/off toggles for suggestions. They last until Neovim exits.

local M = {}

local on = true
local filetypes_off = {}

local function announce(state, where)
  vim.notify(("repofill: %s %s"):format(state and "on" or "off", where))
  vim.cmd.redrawstatus({ bang = true })
end

function M.is_on(filetype)
  return on and not filetypes_off[filetype]
end

function M.toggle()
  on = not on
  announce(on, "everywhere")
end

function M.toggle_filetype(filetype)
  filetypes_off[filetype] = not filetypes_off[filetype]
  announce(not filetypes_off[filetype], "for " .. filetype)
end

return M
