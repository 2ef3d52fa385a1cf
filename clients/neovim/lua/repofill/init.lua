--- The public functions. `:help repofill` describes them.

local context = require("repofill.context")
local file_status = require("repofill.file_status")
local ghost = require("repofill.ghost")
local keys = require("repofill.keys")
local models = require("repofill.models")
local next_edit = require("repofill.next_edit")
local offer = require("repofill.offer")
local search = require("repofill.search")
local server = require("repofill.server")
local switch = require("repofill.switch")

local M = {
  choose_model = models.choose,
  show_context = context.show,
  search = search.for_words,
  search_like = search.like_lines,
  restart = server.restart,
  skip = next_edit.skip,
  bring_back = next_edit.bring_back,
}

---@param options? { keys?: boolean, settings?: table }
function M.setup(options)
  options = options or {}
  if options.settings then
    vim.lsp.config("repofill", { settings = { repofill = options.settings } })
  end
  vim.lsp.enable("repofill")
  if options.keys ~= false then
    keys.map()
  end
end

function M.is_visible()
  return ghost.is_visible() or next_edit.wants_tab()
end

function M.dismiss()
  if not ghost.is_visible() then
    next_edit.dismiss()
  end
  ghost.dismiss()
end

function M.accept()
  return ghost.accept(offer.all) or next_edit.advance()
end

function M.accept_line()
  return ghost.accept(offer.first_line)
end

function M.accept_word()
  return ghost.accept(offer.first_word)
end

function M.suggest()
  ghost.suggest()
  file_status.explain(vim.api.nvim_get_current_buf())
end

function M.next()
  ghost.cycle(true)
end

function M.previous()
  ghost.cycle(false)
end

function M.toggle()
  switch.toggle()
  ghost.dismiss()
  next_edit.hide()
end

function M.toggle_filetype()
  switch.toggle_filetype(vim.bo.filetype)
  ghost.dismiss()
  next_edit.hide()
end

function M.snooze()
  switch.toggle_snooze()
  ghost.dismiss()
end

function M.statusline()
  local status = server.status()
  if not status then
    return ""
  end
  local state = not switch.is_on(vim.bo.filetype) and "off"
    or switch.is_snoozed() and "snoozed"
    or file_status.describe(0)
    or server.describe(status)
  return state == "ready" and "repofill" or "repofill: " .. state
end

return M
