--- Pure functions for what is left of a suggestion as the user types its start.

---@class repofill.Place
---@field row integer 0-based
---@field head string The line before the cursor
---@field tail string The line after the cursor

---@class repofill.Offer: repofill.Place
---@field text string The text to insert at the cursor
---@field kept string The line after the cursor once the text is inserted
---@field command? lsp.Command

local M = {}

-- Characters ignored after the cursor, since auto-pair plugins insert and skip over them.
local CLOSERS = "[%)%]}\"'`%s]"

local function is_subsequence(short, long)
  local position = 0
  for index = 1, #short do
    position = long:find(short:sub(index, index), position + 1, true)
    if not position then
      return false
    end
  end
  return true
end

---@param place repofill.Place Where the item was asked for, which the cursor may have left
---@param item lsp.InlineCompletionItem
---@return repofill.Offer
function M.from_item(place, item, encoding)
  local line = place.head .. place.tail
  local stop = vim.str_byteindex(line, encoding, item.range["end"].character, false)
  return vim.tbl_extend("error", place, {
    text = (item.insertText:gsub("\r\n?", "\n")),
    kept = line:sub(stop + 1),
    command = item.command,
  })
end

--- The rest of an offer, if all that has happened since is typing its start.
---@param offer repofill.Offer
---@param place repofill.Place
---@return repofill.Offer?
function M.at(offer, place)
  local finished = offer.head .. offer.text
  local typed_along = place.row == offer.row
    and vim.startswith(place.head, offer.head)
    and vim.startswith(finished, place.head)
    and place.tail:gsub(CLOSERS, "") == offer.tail:gsub(CLOSERS, "")
  local text = finished:sub(#place.head + 1)
  if not typed_along or text == "" or text .. offer.kept == place.tail then
    return nil
  end
  return vim.tbl_extend("force", offer, place, { text = text })
end

--- The line after the cursor, once all but `unaccepted` is inserted. A closing bracket that the
--- suggestion replaces stays until the text that replaces it has been accepted.
---@param offer repofill.Offer
function M.tail_before(offer, unaccepted)
  local replaced = vim.endswith(offer.tail, offer.kept) and offer.tail:sub(1, -#offer.kept - 1)
    or ""
  while not is_subsequence(replaced, unaccepted) do
    replaced = replaced:sub(2)
  end
  return replaced .. offer.kept
end

function M.all(text)
  return text
end

function M.first_line(text)
  return text:match("^\n*[^\n]*")
end

--- The text's first word. Bytes above 127 count as letters, so that no character is split.
function M.first_word(text)
  return text:match("^%s*[%w_\128-\255]+") or text:match("^%s*.")
end

return M
