local server = require("repofill.server")

---@type vim.lsp.Config
return {
  cmd = { "repofill", "serve" },
  capabilities = { experimental = { repofillJumps = true } },
  root_dir = function(buffer, on_dir)
    on_dir(server.root_of(buffer))
  end,
  -- One server holds one copy of the model, so every project shares it.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  -- Send the settings with `initialize`, or the server would first start on the default model.
  before_init = function(params, config)
    params.initializationOptions = config.settings and config.settings.repofill
      or params.initializationOptions
  end,
  on_init = function(client)
    -- The plugin draws its own ghost text, so turn off Neovim's built-in one for this server.
    vim.lsp.inline_completion.enable(false, { client_id = client.id })
  end,
  on_exit = vim.schedule_wrap(function()
    vim.cmd.redrawstatus()
  end),
  handlers = { ["repofill/status"] = server.on_status },
}
