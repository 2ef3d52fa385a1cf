--- Ignores Tab between next edits, so that an extra press doesn't insert a tab into the code.

local M = {}

-- Tab is ignored while the next offer is awaited, unless the server takes longer than this.
local WAIT_MILLISECONDS = 5000
-- After the last edit or at a place to edit by hand, Tab is ignored until unpressed for this long.
local STOP_MILLISECONDS = 1500

---@type "free"|"waiting"|"stopped"
local state = "free"
--- The buffer, version and cursor after the last accept, jump or skip.
local landing
---@type string?
local message
local timer = assert(vim.uv.new_timer())
local on_release = function() end

local function here()
  return { vim.api.nvim_get_current_buf(), vim.b.changedtick, vim.api.nvim_win_get_cursor(0) }
end

local function hold(new_state, milliseconds, text)
  state, message = new_state, text
  timer:start(milliseconds, 0, function()
    state = "free"
    vim.schedule(on_release)
  end)
end

function M.on_release(listener)
  on_release = listener
end

---@param text? string What to show meanwhile
function M.wait(text)
  hold("waiting", WAIT_MILLISECONDS, text)
end

---@param text? string What to show meanwhile
function M.stop(text)
  hold("stopped", STOP_MILLISECONDS, text)
end

function M.release()
  timer:stop()
  state = "free"
end

--- Records the cursor after an accept, jump or skip, and ignores Tab until the next offer.
function M.land()
  landing = here()
  M.wait()
end

--- Whether the user has neither typed nor moved since the last accept, jump or skip.
function M.is_at_landing()
  return vim.deep_equal(landing, here())
end

function M.ignores_tab()
  return state ~= "free" and M.is_at_landing()
end

function M.is_waiting()
  return state == "waiting" and M.is_at_landing()
end

function M.message()
  return M.ignores_tab() and message or nil
end

function M.note_ignored_tab()
  if state == "stopped" then
    M.stop(message)
  end
end

return M
