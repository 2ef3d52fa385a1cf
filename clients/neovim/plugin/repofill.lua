if vim.fn.has("nvim-0.12") == 0 then
  vim.notify("repofill: the plugin needs Neovim 0.12 or later.", vim.log.levels.WARN)
  return
end

local group = vim.api.nvim_create_augroup("repofill", {})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "repofill" then
      require("repofill.server").add_folder_of(client, event.buf)
      require("repofill.file_status").attach(event.buf)
      require("repofill.ghost").attach(event.buf)
      require("repofill.next_edit").attach(event.buf)
    end
  end,
})

-- Neovim silently skips a server that is not installed, so warn the user once.
vim.api.nvim_create_autocmd("InsertEnter", {
  group = group,
  once = true,
  callback = function()
    local problem = vim.lsp.is_enabled("repofill") and require("repofill.server").why_missing()
    if problem then
      vim.notify("repofill: " .. problem, vim.log.levels.WARN)
    end
  end,
})

local function define_plugs(modes, names)
  for _, name in ipairs(names) do
    vim.keymap.set(modes, ("<Plug>(repofill-%s)"):format(name), function()
      require("repofill")[name:gsub("%-", "_")]()
    end)
  end
end

define_plugs("i", { "accept-line", "accept-word", "suggest", "next", "previous" })
define_plugs({ "i", "n" }, { "dismiss", "skip", "bring-back" })

vim.keymap.set({ "i", "n" }, "<Plug>(repofill-accept)", function()
  local accept = "<Cmd>lua require('repofill').accept()<CR>"
  -- Jump through CTRL-O, so that Insert mode knows the cursor moved. After an automatic indent, it
  -- would otherwise delete the white space at the new place when it ends.
  local may_jump = vim.fn.mode() == "i"
    and not require("repofill.ghost").is_visible()
    and require("repofill.next_edit").is_active()
  return may_jump and "<C-\\><C-o>" .. accept or accept
end, { expr = true })

local function define_highlights()
  for name, look in pairs({
    RepofillOld = { link = "DiffDelete" },
    RepofillStruck = { strikethrough = true },
    RepofillNew = { link = "DiffAdd" },
    RepofillHint = { link = "Comment" },
    RepofillReason = { link = "DiagnosticWarn" },
  }) do
    vim.api.nvim_set_hl(0, name, vim.tbl_extend("error", look, { default = true }))
  end
end

define_highlights()
vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = define_highlights })

local function search(words, command)
  if (words ~= "") == (command.range > 0) then
    vim.notify("repofill: search takes either words or a range of lines", vim.log.levels.ERROR)
  elseif words ~= "" then
    require("repofill").search(words)
  else
    require("repofill").search_like(command.line1, command.line2)
  end
end

local subcommands = {
  ["bring-back"] = "bring_back",
  ["context"] = "show_context",
  ["model"] = "choose_model",
  ["restart"] = "restart",
  ["skip"] = "skip",
  ["snooze"] = "snooze",
  ["toggle"] = "toggle",
  ["toggle-filetype"] = "toggle_filetype",
}
local names = vim.fn.sort({ "search", unpack(vim.tbl_keys(subcommands)) })

vim.api.nvim_create_user_command("Repofill", function(command)
  local name, words = vim.trim(command.args):match("^(%S*)%s*(.*)")
  if name == "search" then
    search(words, command)
  elseif subcommands[name] and words == "" then
    require("repofill")[subcommands[name]]()
  else
    vim.notify("repofill: choose from " .. table.concat(names, ", "), vim.log.levels.ERROR)
  end
end, {
  nargs = "?",
  range = true,
  -- With `nargs = "?"`, `start` is everything typed after the command's name.
  complete = function(start)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, start)
    end, names)
  end,
})
