-- The part of the `snes` table that is written in Lua.

local yield, is_yieldable = coroutine.yield, coroutine.isyieldable

---@param frames? integer
function snes.wait(frames)
  if not is_yieldable() then
    error("a callback cannot wait", 2)
  end
  for _ = 1, frames or 1 do
    yield()
  end
end

---@param buttons string
---@param frames integer
---@param pad? integer
function snes.hold(buttons, frames, pad)
  for _ = 1, frames do
    snes.press(buttons, pad)
    snes.wait()
  end
end

---@param value any
---@return string
local function shown(value)
  if math.type(value) == "integer" then
    return string.format("%d ($%X)", value, value)
  end
  return type(value) == "string" and string.format("%q", value) or tostring(value)
end

---@param found any
---@param expected any
---@param what? string
function snes.assert_equal(found, expected, what)
  if found ~= expected then
    error(string.format("%s is %s, not %s", what or "the value", shown(found), shown(expected)), 2)
  end
end
