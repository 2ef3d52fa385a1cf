--- The public functions. `:help repofill` describes them.

local context = require("repofill.context")
local ghost = require("repofill.ghost")
local offer = require("repofill.offer")
local search = require("repofill.search")
local server = require("repofill.server")
local switch = require("repofill.switch")

local M = {
  is_visible = ghost.is_visible,
  dismiss = ghost.dismiss,
  suggest = ghost.suggest,
  show_context = context.show,
  search = search.for_words,
  search_like = search.like_lines,
  restart = server.restart,
}

function M.accept()
  return ghost.accept(offer.all)
end

function M.accept_line()
  return ghost.accept(offer.first_line)
end

function M.accept_word()
  return ghost.accept(offer.first_word)
end

function M.toggle()
  switch.toggle()
  ghost.dismiss()
end

function M.toggle_filetype()
  switch.toggle_filetype(vim.bo.filetype)
  ghost.dismiss()
end

function M.statusline()
  local status = server.status()
  if not status then
    return ""
  end
  local state = switch.is_on(vim.bo.filetype) and server.describe(status) or "off"
  return state == "ready" and "repofill" or "repofill: " .. state
end

return M
