--- `:checkhealth repofill`

local file_status = require("repofill.file_status")
local server = require("repofill.server")

local M = {}

-- The timeout for `repofill doctor`, which loads the model and measures its speed.
local DOCTOR_MILLISECONDS = 60000

local function check_running()
  local status = server.status()
  if not vim.lsp.is_enabled("repofill") then
    vim.health.warn("Not enabled", 'Add vim.lsp.enable("repofill") to your configuration.')
    return
  elseif not status then
    local log = vim.lsp.log.get_filename()
    vim.health.info("Not running. It starts with the first file, and logs to " .. log)
    return
  end
  local index, model = status.index, status.model
  vim.health.ok(("Index: %s, %d files. %s"):format(index.state, index.files, index.detail))
  local report = (model.state == "failed" and vim.health.error)
    or (model.slow and vim.health.warn)
    or vim.health.ok
  report(("Model: %s %s. %s"):format(model.state, model.name, model.detail))
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local explanation = server.client(buffer) and file_status.explanation(buffer)
    if explanation then
      vim.health.info(("%s: %s"):format(vim.fn.bufname(buffer), explanation))
    end
  end
end

--- The editor's settings as environment variables, so `repofill doctor` checks the model in use.
local function doctor_environment(config)
  local environment = {}
  for key, value in pairs(config.settings and config.settings.repofill or {}) do
    environment["REPOFILL_" .. key:upper()] = type(value) == "string" and value
      or vim.json.encode(value)
  end
  return vim.tbl_extend("keep", environment, config.cmd_env or {})
end

local function check_installation(config)
  local result = vim
    .system(server.command("doctor", "--json"), { env = doctor_environment(config) })
    :wait(DOCTOR_MILLISECONDS)
  local readable, checks = pcall(vim.json.decode, result.stdout, { luanil = { object = true } })
  if not readable then
    vim.health.error("`repofill doctor` gave no report: " .. result.stderr, "Run it in a terminal.")
    return
  end
  for _, check in ipairs(checks) do
    local line = ("%s: %s"):format(check.name, check.value)
    if check.problem then
      vim.health.warn(line, check.problem)
    else
      vim.health.ok(line)
    end
  end
end

function M.check()
  vim.health.start("Server")
  local problem = server.why_missing()
  if problem then
    vim.health.error(problem)
    return
  end
  check_running()
  if type(vim.lsp.config.repofill.cmd) == "table" then
    vim.health.start("Installation")
    check_installation(vim.lsp.config.repofill)
  end
end

return M
