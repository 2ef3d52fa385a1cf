--- The on/off toggles for suggestions, which last until Neovim exits, and the snooze.

local M = {}

local SNOOZE_MINUTES = 10

local on = true
local filetypes_off = {}
local waking = assert(vim.uv.new_timer())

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

function M.is_snoozed()
  return waking:is_active()
end

function M.toggle_snooze()
  if M.is_snoozed() then
    waking:stop()
    vim.notify("repofill: awake")
  else
    waking:start(SNOOZE_MINUTES * 60 * 1000, 0, function()
      vim.schedule(function()
        vim.cmd.redrawstatus({ bang = true })
      end)
    end)
    vim.notify(("repofill: snoozed for %d minutes"):format(SNOOZE_MINUTES))
  end
  vim.cmd.redrawstatus({ bang = true })
end

return M
