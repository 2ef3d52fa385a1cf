--- The language server: where it is, which folders it has, and what it is doing.

local M = {}

local ROOT_MARKERS = { { ".git", ".hg", ".jj", ".repofill.toml" } }
-- The longest wait for the server to start, which takes about a second. CTRL-C ends the wait.
local START_MILLISECONDS = 30000

--- The latest `repofill/status` of each client.
local statuses = {}

---@param buffer? integer Any buffer, if left out
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = "repofill", bufnr = buffer })[1]
end

--- A message for the user if the server's program can't be found, and otherwise nil.
function M.why_missing()
  local command = vim.lsp.config.repofill.cmd
  if type(command) == "table" and vim.fn.executable(command[1]) == 0 then
    return ("`%s` was not found. See :help repofill-install"):format(command[1])
  end
end

--- The server's program, with these arguments in place of `serve`.
function M.command(...)
  local command = vim.lsp.config.repofill.cmd
  return vim.list_extend(vim.list_slice(command, 1, vim.fn.index(command, "serve")), { ... })
end

--- A buffer's project folder: its repository, else the current folder if the file is in it. A
--- dotfiles repository in the home folder doesn't count, since the server won't index that folder.
function M.root_of(buffer)
  local here = vim.fn.getcwd()
  local repository = vim.fs.root(buffer, ROOT_MARKERS)
  return (repository and not vim.fs.relpath(repository, vim.fs.normalize("~")) and repository)
    or (vim.fs.relpath(here, vim.api.nvim_buf_get_name(buffer)) and here)
end

---@param client vim.lsp.Client
function M.add_folder_of(client, buffer)
  local root = M.root_of(buffer)
  local folders = client.workspace_folders or {}
  local is_known = vim.iter(folders):any(function(folder)
    return folder.name == root
  end)
  if not root or is_known then
    return
  end
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = vim.list_extend(folders, { folder })
  client:notify("workspace/didChangeWorkspaceFolders", {
    event = { added = { folder }, removed = {} },
  })
end

--- Returns the client, starting the server first if no file has started it yet.
---@return vim.lsp.Client?
function M.started()
  if M.client() or not vim.lsp.is_enabled("repofill") or M.why_missing() then
    return M.client()
  end
  local config = vim.deepcopy(vim.lsp.config.repofill)
  config.root_dir = M.root_of(0)
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  vim.wait(START_MILLISECONDS, function()
    return M.client() ~= nil or not (id and vim.lsp.get_client_by_id(id))
  end, 20)
  return M.client()
end

--- Sends a request on the user's behalf, and shows a message if it fails.
---@param client? vim.lsp.Client
function M.ask(client, method, params, on_result)
  if not client then
    vim.notify("repofill: not running here. See :checkhealth repofill", vim.log.levels.WARN)
    return
  end
  client:request(method, params, function(failure, result)
    if failure then
      vim.notify("repofill: " .. failure.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end)
end

function M.on_status(_, status, context)
  statuses[context.client_id] = status
  vim.cmd.redrawstatus({ bang = true })
end

--- The latest `repofill/status`, or nil while no server runs.
function M.status()
  local client = M.client()
  return client and statuses[client.id]
end

--- A few words for the state that matters most.
function M.describe(status)
  local model = status.model
  if model.state == "downloading" then
    return vim.trim("downloading " .. model.detail)
  elseif model.state == "failed" then
    return "model failed"
  elseif status.index.state == "indexing" then
    return "indexing"
  elseif model.state == "off" then
    -- An "off" model that has a name was only unloaded, and the next request loads it.
    return model.name == "" and "no model" or "ready"
  end
  return model.slow and "slow" or model.state
end

function M.restart()
  vim.lsp.enable("repofill", false)
  vim.lsp.enable("repofill")
end

return M
