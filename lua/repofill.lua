--- Plugin managers put the repository's root on 'runtimepath'. This file loads the real plugin from
--- clients/neovim.

local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin = vim.fs.joinpath(root, "clients", "neovim")

vim.opt.runtimepath:append(plugin)
dofile(vim.fs.joinpath(plugin, "plugin", "repofill.lua"))
return dofile(vim.fs.joinpath(plugin, "lua", "repofill", "init.lua"))
