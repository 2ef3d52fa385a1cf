--- Draws the preview of a next edit, and the label that says what Tab will do.

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("repofill.diff")

---@type table<integer, true>
local marked_buffers = {}

local function mark(buffer, row, column, options)
  marked_buffers[buffer] = true
  -- A range may end after the buffer's last line break.
  options.strict = false
  vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, row, column, options)
end

local function line_at(buffer, row)
  return vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ""
end

local function strike(buffer, start, stop)
  mark(buffer, start.row, start.column, {
    end_row = stop.row,
    end_col = stop.column,
    hl_group = { "RepofillOld", "RepofillStruck" },
  })
end

local function draw_beside(buffer, start, stop, text)
  strike(buffer, start, stop)
  if text ~= "" then
    mark(buffer, stop.row, stop.column, {
      virt_text = { { text, "RepofillNew" } },
      virt_text_pos = "inline",
    })
  end
end

--- Draws a multi-line edit as a unified diff does: the old lines, with the new lines below.
local function draw_below(buffer, start, stop, lines)
  lines[1] = line_at(buffer, start.row):sub(1, start.column) .. lines[1]
  lines[#lines] = lines[#lines] .. line_at(buffer, stop.row):sub(stop.column + 1)
  local first, last = start.row, stop.row
  while first <= last and lines[1] == line_at(buffer, first) do
    table.remove(lines, 1)
    first = first + 1
  end
  -- Virtual lines above the buffer's first line would be out of sight.
  while first <= last and last > 0 and lines[#lines] == line_at(buffer, last) do
    table.remove(lines)
    last = last - 1
  end
  if first <= last then
    strike(buffer, { row = first, column = 0 }, { row = last, column = #line_at(buffer, last) })
  end
  mark(buffer, math.min(last, vim.api.nvim_buf_line_count(buffer) - 1), 0, {
    virt_lines = vim.tbl_map(function(line)
      return { { line, "RepofillNew" } }
    end, lines),
  })
end

---@param position lsp.Position
---@return { row: integer, column: integer } # 0-based, in bytes
function M.locate(buffer, position, encoding)
  local line = line_at(buffer, position.line)
  return {
    row = position.line,
    column = vim.str_byteindex(line, encoding, position.character, false),
  }
end

---@param edit repofill.Edit
function M.draw(edit)
  local buffer = edit.buffer
  local function ends_of(range)
    local encoding = edit.client.offset_encoding
    return M.locate(buffer, range.start, encoding), M.locate(buffer, range["end"], encoding)
  end
  local adds_lines = vim.iter(edit.parts):any(function(part)
    return part.newText:find("[\r\n]") ~= nil
  end)
  if adds_lines then
    local start, stop = ends_of(edit.range)
    return draw_below(buffer, start, stop, vim.split(edit.text, "\n"))
  end
  for _, part in ipairs(edit.parts) do
    local start, stop = ends_of(part.range)
    draw_beside(buffer, start, stop, part.newText)
  end
end

function M.label(row, text)
  mark(vim.api.nvim_get_current_buf(), row, 0, { virt_text = { { " " .. text, "RepofillHint" } } })
end

function M.clear()
  for buffer in pairs(marked_buffers) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
    end
  end
  marked_buffers = {}
end

return M
