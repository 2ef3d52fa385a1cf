--- The keys that `setup()` maps. None takes a job away from a mapping that is there already.

local M = {}

local DESCRIPTION = "repofill, while it shows something"

-- These act only while a suggestion or a next edit is shown.
local SHARED = {
  { "i", "<Tab>", "accept" },
  { "n", "<Tab>", "accept" },
  { "n", "<Esc>", "dismiss" },
}
-- These are mapped where they are free.
local OWN = {
  ["<M-l>"] = "accept-line",
  ["<M-w>"] = "accept-word",
  ["<M-e>"] = "dismiss",
  ["<M-s>"] = "suggest",
  ["<M-n>"] = "next",
  ["<M-p>"] = "previous",
}

local function plug(name)
  return ("<Plug>(repofill-%s)"):format(name)
end

local function global_mapping(mode, key)
  return vim.iter(vim.api.nvim_get_keymap(mode)):find(function(mapping)
    return mapping.lhs == key
  end)
end

local function share(mode, key, action)
  local earlier, otherwise = global_mapping(mode, key), key
  if earlier and earlier.desc == DESCRIPTION then
    return
  elseif earlier then
    otherwise = plug("instead-of-" .. action)
    -- Not recursive, since it may give its own key, which would now lead back here.
    local moved = { lhs = otherwise, lhsraw = vim.keycode(otherwise), noremap = 1 }
    earlier.lhsrawalt = nil
    vim.fn.mapset(mode, false, vim.tbl_extend("force", earlier, moved))
  end
  vim.keymap.set(mode, key, function()
    return require("repofill").is_visible() and plug(action) or otherwise
  end, { expr = true, desc = DESCRIPTION })
end

function M.map()
  -- This keeps it apart from Tab, where the terminal can.
  if not global_mapping("n", "<Tab>") and not global_mapping("n", "<C-I>") then
    vim.keymap.set("n", "<C-i>", "<C-i>")
  end
  for _, mapping in ipairs(SHARED) do
    share(unpack(mapping))
  end
  for key, action in pairs(OWN) do
    if not global_mapping("i", key) then
      vim.keymap.set("i", key, plug(action))
    end
  end
end

return M
