--- Fills the quickfix list with the functions that words, or lines of code, describe.

local server = require("repofill.server")

local M = {}

local METHOD = "repofill/search"
-- About three quickfix windows of results. Past that, people change the query rather than scroll.
local MAX_RESULTS = 30

local function item_of(result, client)
  return {
    filename = result.uri and vim.uri_to_fname(result.uri)
      or vim.fs.joinpath(vim.uri_to_fname(client.workspace_folders[1].uri), result.path),
    lnum = result.start_line,
    end_lnum = result.end_line,
    text = result.name,
  }
end

local function show(title, items)
  if #items == 0 then
    vim.notify("repofill: nothing found")
    return
  end
  vim.fn.setqflist({}, " ", { title = "repofill: " .. title, items = items })
  -- The first answer can take seconds, and the user may be typing by then.
  local is_busy = vim.fn.mode() ~= "n"
  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright copen")
  if is_busy then
    vim.api.nvim_set_current_win(window)
  end
end

local function cancel_earlier_searches(client)
  for id, request in pairs(client and client.requests or {}) do
    if request.method == METHOD and request.type == "pending" then
      client:cancel_request(id)
    end
  end
end

---@param keep fun(item: vim.quickfix.entry): boolean
local function search(query, title, keep)
  local client = server.started()
  cancel_earlier_searches(client)
  server.ask(client, METHOD, { query = query, limit = MAX_RESULTS }, function(results)
    local items = vim.tbl_map(function(result)
      return item_of(result, client)
    end, results)
    show(title, vim.tbl_filter(keep, items))
  end)
end

function M.for_words(words)
  search(words, words, function()
    return true
  end)
end

--- Searches for code like these lines, leaving out the functions that contain them.
---@param first integer 1-based
---@param last integer Inclusive
function M.like_lines(first, last)
  local file = vim.fn.resolve(vim.api.nvim_buf_get_name(0))
  local code = table.concat(vim.api.nvim_buf_get_lines(0, first - 1, last, true), "\n")
  search(code, ("like %s:%d-%d"):format(vim.fs.basename(file), first, last), function(item)
    return item.end_lnum < first or item.lnum > last or vim.fn.resolve(item.filename) ~= file
  end)
end

return M
