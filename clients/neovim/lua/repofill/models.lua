--- The picker for the presets, and for what Ollama and LM Studio hold.

local server = require("repofill.server")

local M = {}

local function describe(choice)
  local notes = { choice.source, ("%.0f MB"):format(choice.bytes / 1e6) }
  if not choice.downloaded then
    table.insert(notes, "to download")
  end
  if not choice.infill then
    table.insert(notes, "no infill")
  end
  return ("%s (%s)"):format(vim.fn.strtrans(choice.label), table.concat(notes, ", "))
end

local function use(choice)
  if choice then
    vim.lsp.config("repofill", { settings = { repofill = { model = choice.model } } })
    server.restart()
    local setting = ("settings = { model = %q }"):format(choice.model)
    vim.notify("repofill: in use until Neovim ends. To keep it, give setup() " .. setting)
  end
end

local function offer(result)
  if result.code ~= 0 then
    vim.notify("repofill: " .. vim.trim(result.stderr), vim.log.levels.ERROR)
    return
  end
  vim.ui.select(vim.json.decode(result.stdout), { prompt = "Model", format_item = describe }, use)
end

function M.choose()
  local problem = server.why_missing()
  if problem then
    vim.notify("repofill: " .. problem, vim.log.levels.WARN)
    return
  end
  local options = { env = vim.lsp.config.repofill.cmd_env }
  vim.system(server.command("model", "list", "--json"), options, vim.schedule_wrap(offer))
end

return M
