--- The keys that `setup()` maps. Existing mappings of those keys keep working.

local next_edit = require("repofill.next_edit")

local M = {}

local DESCRIPTION = "repofill, while it shows something"

local function is_visible()
  return require("repofill").is_visible()
end

-- Keys that act only while their condition holds, and otherwise do what they did before.
local SHARED = {
  { "i", "<Tab>", "accept", is_visible },
  { "n", "<Tab>", "accept", is_visible },
  { "n", "<Esc>", "dismiss", next_edit.can_dismiss },
}
-- Keys that are mapped only if the user has not mapped them.
local OWN = {
  { "i", "<M-l>", "accept-line" },
  { "i", "<M-w>", "accept-word" },
  { "i", "<M-e>", "dismiss" },
  { "i", "<M-s>", "suggest" },
  { "i", "<M-n>", "next" },
  { "i", "<M-p>", "previous" },
  { "i", "<M-m>", "skip" },
  { "n", "<M-m>", "skip" },
  { "i", "<M-r>", "bring-back" },
  { "n", "<M-r>", "bring-back" },
}

local function plug(name)
  return ("<Plug>(repofill-%s)"):format(name)
end

local function global_mapping(mode, key)
  return vim.iter(vim.api.nvim_get_keymap(mode)):find(function(mapping)
    return mapping.lhs == key
  end)
end

local function share(mode, key, action, is_wanted)
  local earlier, otherwise = global_mapping(mode, key), key
  if earlier and earlier.desc == DESCRIPTION then
    return
  elseif earlier then
    otherwise = plug("instead-of-" .. action)
    -- The earlier mapping becomes non-recursive, since it may produce its own key and loop.
    local moved = { lhs = otherwise, lhsraw = vim.keycode(otherwise), noremap = 1 }
    earlier.lhsrawalt = nil
    vim.fn.mapset(mode, false, vim.tbl_extend("force", earlier, moved))
  end
  vim.keymap.set(mode, key, function()
    return is_wanted() and plug(action) or otherwise
  end, { expr = true, desc = DESCRIPTION })
end

function M.map()
  -- Mapping CTRL-I to itself keeps it distinct from Tab, in terminals that can tell them apart.
  if not global_mapping("n", "<Tab>") and not global_mapping("n", "<C-I>") then
    vim.keymap.set("n", "<C-i>", "<C-i>")
  end
  for _, mapping in ipairs(SHARED) do
    share(unpack(mapping))
  end
  for _, mapping in ipairs(OWN) do
    local mode, key, action = unpack(mapping)
    if not global_mapping(mode, key) then
      vim.keymap.set(mode, key, plug(action))
    end
  end
end

return M
