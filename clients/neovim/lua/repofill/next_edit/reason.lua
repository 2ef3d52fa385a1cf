--- Shows why a place has to be edited by hand, for as long as the user works there.

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("repofill.reason")
-- The reason is hidden once the cursor is further away than this. A call may span several lines.
local NEAR_LINES = 10

---@type { buffer: integer, mark: integer }?
local shown

function M.clear()
  if shown and vim.api.nvim_buf_is_valid(shown.buffer) then
    vim.api.nvim_buf_clear_namespace(shown.buffer, NAMESPACE, 0, -1)
  end
  shown = nil
end

--- Shows the reason on a virtual line below the cursor.
function M.show(reason)
  M.clear()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local text = (" "):rep(vim.fn.indent(row)) .. "By hand: " .. reason
  shown = {
    buffer = vim.api.nvim_get_current_buf(),
    mark = vim.api.nvim_buf_set_extmark(0, NAMESPACE, row - 1, column, {
      virt_lines = { { { text, "RepofillReason" } } },
      right_gravity = false,
    }),
  }
  if vim.fn.winline() == vim.fn.winheight(0) then
    vim.cmd("normal! zz")
  end
end

function M.is_shown()
  return shown ~= nil
end

function M.clear_if_left()
  local row = shown
    and shown.buffer == vim.api.nvim_get_current_buf()
    and vim.api.nvim_buf_get_extmark_by_id(0, NAMESPACE, shown.mark, {})[1]
  if not row or math.abs(vim.fn.line(".") - 1 - row) > NEAR_LINES then
    M.clear()
  end
end

return M
